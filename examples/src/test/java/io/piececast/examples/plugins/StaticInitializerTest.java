package io.piececast.examples.plugins;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@link DirectoryFactory} must not deadlock if decoding a value needs the class whose initializer waits for it. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StaticInitializerTest {
    private static Broadcast<CallbackOnRead> broadcast;

    private static final class SyncReader {
        static final Object VALUE = broadcast.value();

        static void initialize() {}
    }

    private static final class AsyncReader {
        static final Object VALUE = broadcast.valueAsync().join();

        static void initialize() {}
    }

    private static final class CallbackOnRead implements Serializable {
        private static final long serialVersionUID = 1;
        static volatile Runnable callback;

        private void readObject(ObjectInputStream in) {
            callback.run();
        }
    }

    @Test
    void aStaticInitializerCanWaitForTheValue(@TempDir Path directory) {
        try (BroadcastManager manager = BroadcastManager.builder()
                .set("piececast.factory", "directory")
                .set("piececast.factory.directory.path", directory.toString())
                .open()) {
            CallbackOnRead.callback = SyncReader::initialize;
            broadcast = manager.broadcast(new CallbackOnRead());
            assertThat(SyncReader.VALUE).isSameAs(broadcast.value());

            CallbackOnRead.callback = AsyncReader::initialize;
            broadcast = manager.broadcast(new CallbackOnRead());
            assertThat(AsyncReader.VALUE).isSameAs(broadcast.value());
        }
    }
}

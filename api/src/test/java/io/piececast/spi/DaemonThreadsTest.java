package io.piececast.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DaemonThreadsTest {
    private static final InheritableThreadLocal<String> JOB_NAME = new InheritableThreadLocal<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadIsNamedAndInheritsNothingFromItsCreator(boolean virtual) throws Exception {
        ThreadFactory factory = virtual ? DaemonThreads.ofVirtual("test") : new DaemonThreads("test");
        FutureTask<String> readJobName = new FutureTask<>(JOB_NAME::get);
        FutureTask<Thread> createThread = new FutureTask<>(() -> {
            JOB_NAME.set("job");
            Thread.currentThread().setContextClassLoader(new ClassLoader() {});
            return factory.newThread(readJobName);
        });
        Thread.ofPlatform().start(createThread);
        Thread thread = createThread.get();

        assertThat(thread.getName()).isEqualTo("piececast-test-0");
        assertThat(thread.isVirtual()).isEqualTo(virtual);
        assertThat(thread.isDaemon()).isTrue();
        assertThat(thread.getContextClassLoader()).isSameAs(DaemonThreads.class.getClassLoader());
        thread.start();
        assertThat(readJobName.get()).isNull();
    }
}

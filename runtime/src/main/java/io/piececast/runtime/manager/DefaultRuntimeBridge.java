package io.piececast.runtime.manager;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.FeedReader;
import io.piececast.RuntimeBridge;
import io.piececast.spi.SafetyKeys;
import io.piececast.spi.support.ScratchDirectory;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The service through which the api finds this module. */
public final class DefaultRuntimeBridge extends RuntimeBridge {
    /** Initialized on first use, which deletes the directories that killed JVMs have left. */
    private static final class TemporaryRoot {
        static final ScratchDirectory DIRECTORY = openDirectory();

        private static ScratchDirectory openDirectory() {
            Path parent = Path.of(System.getProperty("java.io.tmpdir"));
            ScratchDirectory.sweep(parent);
            return new ScratchDirectory(parent, () -> {});
        }
    }

    static <T extends @Nullable Object> Broadcast<T> createBroadcast(String token, BroadcastHandle handle) {
        return newBroadcast(token, handle);
    }

    static <T> FeedReader<T> createFeedReader(
            String token, @Nullable String setUpName, byte @Nullable [] setUpBytes, FeedReaderHandle handle) {
        return newFeedReader(token, setUpName, setUpBytes, handle);
    }

    @Override
    public Path createTemporaryDirectory() throws IOException {
        return TemporaryRoot.DIRECTORY.createDirectory();
    }

    @Override
    public void deleteTemporaryDirectory(Path directory) {
        TemporaryRoot.DIRECTORY.delete(directory);
    }

    @Override
    protected BroadcastManager.Builder createBuilder() {
        return new ManagerBuilder();
    }

    @Override
    protected BroadcastManager getDefaultManager() {
        return ManagerRegistry.getDefaultManager();
    }

    @Override
    protected boolean allowsPlaintextOnDisk() {
        return ManagerRegistry.getOpenManagers().stream()
                .allMatch(manager -> manager.config().get(SafetyKeys.PLAINTEXT));
    }

    @Override
    protected boolean isFeedToken(String token) {
        return Token.decode(token).isFeed();
    }

    @Override
    protected BroadcastDelegate restoreBroadcast(String token) {
        return new BroadcastHandle(token);
    }

    @Override
    protected FeedReaderDelegate restoreFeedReader(
            String token, @Nullable String setUpName, byte @Nullable [] setUpBytes) {
        return new FeedReaderHandle(token, null, setUpName, null, setUpBytes);
    }
}

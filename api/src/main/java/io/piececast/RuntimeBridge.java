package io.piececast;

import java.io.IOException;
import java.io.NotSerializableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Connects the api to its implementation in {@code piececast-runtime}, which provides the only subclass through
 * {@link ServiceLoader}. <b>Not for applications or plugins</b>: it can change in any release. Thread-safe.
 */
public abstract class RuntimeBridge {
    private static volatile @Nullable RuntimeBridge instance;

    /** The transient state of one {@link Broadcast}. Each method implements the handle's method of the same name. */
    public interface BroadcastDelegate {
        long id();

        @Nullable
        Object value();

        CompletableFuture<@Nullable Object> valueAsync();

        boolean isValid();

        Optional<BroadcastInfo> info();

        void unpersist(boolean blocking);

        void destroy(boolean blocking);

        /** Called when the application reads the token. */
        void onTokenRead();

        /** Called before JDK serialization writes {@code broadcast}, which owns this delegate. */
        void onSerialize(Broadcast<?> broadcast);

        /** Called after JDK serialization has read the handle. */
        void onDeserialize();
    }

    /** The transient state of one {@link FeedReader}. It also implements the handle's {@code equals} and {@code toString}. */
    public interface FeedReaderDelegate {
        Object value();

        /** Returns once {@code version} or a later one is in use. */
        void awaitVersion(long version, @Nullable Duration timeout);

        FeedPin<?> pin();

        FeedStatus status();

        <R> FeedReader<R> withSetUp(String name, FeedSetUp<?, ? extends R> function);

        void close();

        /** Called before JDK serialization writes the handle. */
        void onSerialize() throws NotSerializableException;

        /** Called after JDK serialization has read the handle. */
        void onDeserialize();
    }

    protected RuntimeBridge() {}

    /**
     * Returns the implementation that the api's own class loader provides.
     *
     * @throws ConfigException if there is none
     */
    public static RuntimeBridge getInstance() {
        RuntimeBridge bridge = instance;
        if (bridge == null) {
            Iterator<RuntimeBridge> providers = ServiceLoader.load(
                            RuntimeBridge.class, RuntimeBridge.class.getClassLoader())
                    .iterator();
            if (!providers.hasNext()) {
                throw new ConfigException("piececast-api has no implementation in its class loader. Add the dependency"
                        + " io.piececast:piececast-starter; in a shaded jar, also check that the META-INF/services files"
                        + " were merged.");
            }
            bridge = providers.next();
            instance = bridge;
        }
        return bridge;
    }

    /** Creates an empty directory that only this user can enter, and that is deleted at exit at the latest. */
    public abstract Path createTemporaryDirectory() throws IOException;

    /** Deletes a result of {@link #createTemporaryDirectory}. Idempotent. */
    public abstract void deleteTemporaryDirectory(Path directory);

    protected abstract BroadcastManager.Builder createBuilder();

    protected abstract BroadcastManager getDefaultManager();

    protected abstract boolean allowsPlaintextOnDisk();

    protected abstract boolean isFeedToken(String token);

    /** Returns the state for a deserialized handle, without binding it to a manager. */
    protected abstract BroadcastDelegate restoreBroadcast(String token);

    /** Returns the state for a deserialized handle, without binding it to a manager. */
    protected abstract FeedReaderDelegate restoreFeedReader(
            String token, @Nullable String setUpName, byte @Nullable [] setUpBytes);

    protected static <T extends @Nullable Object> Broadcast<T> newBroadcast(String token, BroadcastDelegate delegate) {
        return new Broadcast<>(token, delegate);
    }

    protected static <T> FeedReader<T> newFeedReader(
            String token, @Nullable String setUpName, byte @Nullable [] setUpBytes, FeedReaderDelegate delegate) {
        return new FeedReader<>(token, setUpName, setUpBytes, delegate);
    }
}

package io.piececast.runtime.manager;

import static java.util.Objects.requireNonNull;

import io.piececast.FeedPin;
import io.piececast.FeedReader;
import io.piececast.FeedSetUp;
import io.piececast.FeedStatus;
import io.piececast.RuntimeBridge;
import io.piececast.SerializationException;
import io.piececast.runtime.plugin.FeedReference;
import io.piececast.spi.Locator;
import io.piececast.spi.support.ClassLoaderObjectInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state behind one {@link FeedReader}. Subscribes on first use. Thread-safe. */
final class FeedReaderHandle implements RuntimeBridge.FeedReaderDelegate {
    private final String token;

    /** Null in a deserialized handle, as {@link #setUp} is. */
    private final @Nullable DefaultBroadcastManager manager;

    private final @Nullable String setUpName;
    private final @Nullable FeedSetUp<?, ?> setUp;

    /** Null if there is no set-up function, or it is not serializable. */
    private final byte @Nullable [] setUpBytes;

    private volatile @Nullable FeedReference reference;
    private volatile @Nullable WeakReference<ClassLoader> creatorLoader;

    FeedReaderHandle(
            String token,
            @Nullable DefaultBroadcastManager manager,
            @Nullable String setUpName,
            @Nullable FeedSetUp<?, ?> setUp,
            byte @Nullable [] setUpBytes) {
        this.token = token;
        this.manager = manager;
        this.setUpName = setUpName;
        this.setUp = setUp;
        this.setUpBytes = setUpBytes;
    }

    static <T> FeedReader<T> createFeedReader(
            String token,
            @Nullable DefaultBroadcastManager manager,
            @Nullable String setUpName,
            @Nullable FeedSetUp<?, ?> setUp) {
        byte[] setUpBytes = setUp == null ? null : serializeSetUp(setUp);
        FeedReaderHandle handle = new FeedReaderHandle(token, manager, setUpName, setUp, setUpBytes);
        handle.creatorLoader = CallerClassLoader.capture(manager == null ? null : manager.getClassLoader());
        return DefaultRuntimeBridge.createFeedReader(token, setUpName, setUpBytes, handle);
    }

    @Override
    public Object value() {
        return getReference().value();
    }

    @Override
    public void awaitVersion(long version, @Nullable Duration timeout) {
        getReference().await(version, timeout);
    }

    @Override
    public FeedPin<?> pin() {
        return getReference().pin();
    }

    @Override
    public FeedStatus status() {
        return getReference().status();
    }

    @Override
    public <R> FeedReader<R> withSetUp(String name, FeedSetUp<?, ? extends R> function) {
        if (setUpName != null) {
            throw new IllegalStateException(
                    "This reader has the set-up function '" + setUpName + "' already. Do both steps in one function.");
        }
        return createFeedReader(token, manager, requireNonNull(name), requireNonNull(function));
    }

    @Override
    public synchronized void close() {
        FeedReference current = reference;
        reference = null;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public void onSerialize() throws NotSerializableException {
        if (setUpName != null && setUpBytes == null) {
            throw new NotSerializableException(describeNotSerializable());
        }
    }

    @Override
    public void onDeserialize() {
        creatorLoader = CallerClassLoader.capture(null);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FeedReaderHandle that
                && token.equals(that.token)
                && Objects.equals(setUpName, that.setUpName)
                && Arrays.equals(setUpBytes, that.setUpBytes)
                && (setUpBytes != null || Objects.equals(setUp, that.setUp));
    }

    @Override
    public int hashCode() {
        return token.hashCode();
    }

    @Override
    public String toString() {
        return "FeedReader(" + Token.decode(token).locator().id().manager() + ")";
    }

    private FeedReference getReference() {
        FeedReference current = reference;
        return current != null ? current : subscribe();
    }

    private synchronized FeedReference subscribe() {
        FeedReference current = reference;
        if (current == null) {
            Locator feed = Token.decode(token).locator();
            ClassLoader loader = CallerClassLoader.resolve(creatorLoader);
            DefaultBroadcastManager owner = manager != null ? manager : ManagerRegistry.getFeedManager(feed);
            current = owner.getFeedEngine().follow(feed, loader, setUpName, () -> getSetUp(loader));
            reference = current;
        }
        return current;
    }

    private FeedSetUp<?, ?> getSetUp(ClassLoader loader) {
        if (setUp != null) {
            return setUp;
        }
        if (setUpBytes == null) {
            throw new SerializationException(describeNotSerializable());
        }
        try (ObjectInputStream in = new ClassLoaderObjectInputStream(new ByteArrayInputStream(setUpBytes), loader)) {
            return (FeedSetUp<?, ?>) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new SerializationException(
                    "The set-up function '" + setUpName + "' cannot be deserialized here: " + e, e);
        }
    }

    /** Returns null if {@code function} is not serializable, which is an error only when the handle is serialized. */
    private static byte @Nullable [] serializeSetUp(FeedSetUp<?, ?> function) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(function);
        } catch (IOException _) {
            return null;
        }
        return bytes.toByteArray();
    }

    private String describeNotSerializable() {
        return "The set-up function '" + setUpName + "' captures something that is not serializable. Capture less, or"
                + " call withSetUp in the JVM that reads.";
    }
}

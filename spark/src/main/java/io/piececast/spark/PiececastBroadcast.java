package io.piececast.spark;

import io.piececast.BroadcastException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import org.apache.spark.SparkEnv;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * What {@code sc.broadcast} returns for a value that is sent through Piececast. It is public since the code that Spark
 * SQL generates names it; use it as any {@link Broadcast}.
 *
 * @param <T> the value's type
 */
public final class PiececastBroadcast<T> extends Broadcast<T> {
    private static final long serialVersionUID = 1;

    private final SparkBroadcastDescriptor descriptor;
    private final boolean serializedOnly;
    private final ClassTag<T> tag;

    /** Never a strong reference, since Spark's memory manager decides how long a value stays on the heap. */
    private transient volatile @Nullable Reference<T> lastRead;

    PiececastBroadcast(long id, SparkBroadcastDescriptor descriptor, boolean serializedOnly, ClassTag<T> tag) {
        super(id, tag);
        this.descriptor = descriptor;
        this.serializedOnly = serializedOnly;
        this.tag = tag;
    }

    @Override
    public T getValue() {
        Reference<T> last = lastRead;
        T value = last == null ? null : last.get();
        if (value == null) {
            try {
                value = SparkBroadcastService.current().read(id(), descriptor, serializedOnly, tag);
            } catch (BroadcastException | InterruptedException e) {
                // As on stock Spark, whose scheduler and users expect this type.
                throw Unchecked.rethrow(new IOException("Cannot read " + this + ": " + e, e));
            }
            lastRead = serializedOnly || descriptor.isTable ? new WeakReference<>(value) : new SoftReference<>(value);
        }
        return value;
    }

    @Override
    public void doUnpersist(boolean blocking) {
        release(false, blocking);
    }

    @Override
    public void doDestroy(boolean blocking) {
        release(true, blocking);
    }

    private void release(boolean destroy, boolean blocking) {
        lastRead = null;
        SparkBroadcastService.current().release(id(), descriptor, destroy, blocking);
        SparkEnv.get().blockManager().master().removeBroadcast(id(), destroy, blocking);
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        try {
            assertValid();
        } catch (Exception e) {
            throw new IOException(e);
        }
        out.defaultWriteObject();
    }
}

package io.piececast.core.torrent;

import com.google.common.base.Throwables;
import io.piececast.BroadcastException;
import io.piececast.SerializationException;
import io.piececast.config.Units;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.swarm.protocol.ReadSession;
import java.io.IOException;
import java.io.InvalidClassException;
import org.jspecify.annotations.Nullable;

/** Runs a format under the reader's class loader, and translates its failures. */
final class Decoder {
    private Decoder() {}

    interface Work {
        @Nullable
        Object run() throws IOException, ClassNotFoundException;
    }

    static @Nullable Object decode(Manifest manifest, ReadSession session, ClassLoader loader, Work work) {
        Thread thread = Thread.currentThread();
        ClassLoader previousLoader = thread.getContextClassLoader();
        // A readObject method may look up classes, or read another broadcast.
        thread.setContextClassLoader(loader);
        try {
            return work.run();
        } catch (IOException | ClassNotFoundException | RuntimeException | Error e) {
            throw session.failure().orElseGet(() -> translateFailure(manifest, loader, e));
        } finally {
            thread.setContextClassLoader(previousLoader);
        }
    }

    private static BroadcastException translateFailure(Manifest manifest, ClassLoader loader, Throwable failure) {
        String start = "Broadcast " + manifest.id().number() + " cannot be decoded here: ";
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof BroadcastException known) {
                return known;
            }
            if (cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError) {
                return new SerializationException(
                        start + "the class " + cause.getMessage() + " is missing. Add it to this"
                                + " JVM's class path, or call value() with a context class loader that has it; this one was "
                                + loader + ".",
                        failure);
            }
        }
        String advice = "";
        if (failure instanceof OutOfMemoryError) {
            advice = " It has " + Units.formatSize(manifest.layout().size()) + " serialized; raise -Xmx.";
        } else if (failure instanceof InvalidClassException) {
            advice = " The class must be the same as at the origin, and allowed by " + TorrentConfigKeys.ALLOWED_CLASSES
                    + " and jdk.serialFilter.";
        }
        return new SerializationException(start + failure + "." + advice, failure);
    }
}

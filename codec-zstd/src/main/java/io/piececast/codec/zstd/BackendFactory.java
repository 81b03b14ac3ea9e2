package io.piececast.codec.zstd;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Creates native backends if this JVM can run them, and otherwise Java ones. The first call decides. Thread-safe. */
final class BackendFactory implements Supplier<ZstdBackend> {
    private final int level;
    private boolean decided;
    private @Nullable ZstdLibrary library;

    BackendFactory(int level) {
        this.level = level;
    }

    @Override
    public synchronized ZstdBackend get() {
        if (!decided) {
            library = loadLibrary();
            decided = true;
        }
        return library != null ? new NativeZstdBackend(library, level) : new JavaZstdBackend();
    }

    private static @Nullable ZstdLibrary loadLibrary() {
        try {
            ZstdLibrary system = SystemZstdLibrary.load().orElse(null);
            return system == null && BundledZstdLibrary.hasNativeAccess() ? new BundledZstdLibrary() : system;
        } catch (LinkageError e) {
            // The origin chooses the codec, and cannot know what its receivers are able to load.
            System.getLogger("io.piececast")
                    .log(
                            System.Logger.Level.INFO,
                            "zstd runs in Java, which is slower. Its native library is unpacked into java.io.tmpdir, or"
                                    + " the directory in -DZstdTempFolder, which must be writable and allow execution. "
                                    + e);
            return null;
        }
    }
}

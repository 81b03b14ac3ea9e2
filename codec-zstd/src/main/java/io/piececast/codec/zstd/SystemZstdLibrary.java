package io.piececast.codec.zstd;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/**
 * The system's libzstd, 1.4 or later. It links four signatures, where zstd-jni 1.6 links all of its functions at first
 * use and so costs a new JVM 0.3 s more CPU. Contexts and sizes are declared as {@code long}, which needs 64 bits.
 */
@SuppressWarnings("restricted")
final class SystemZstdLibrary implements ZstdLibrary {
    private static final int COMPRESSION_LEVEL = 100;
    private static final int HASH_LOG = 102;
    private static final int MIN_MATCH = 105;

    private static final FunctionDescriptor CREATE = FunctionDescriptor.of(JAVA_LONG);
    private static final FunctionDescriptor FREE = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    private static final FunctionDescriptor SET_PARAMETER =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT);
    private static final FunctionDescriptor TRANSFORM =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG);

    private interface Downcall {
        long invoke() throws Throwable;
    }

    private final SymbolLookup symbols;

    private SystemZstdLibrary(SymbolLookup symbols) {
        this.symbols = symbols;
    }

    /** Returns nothing if this module has no native access, or the system has no such library. */
    static Optional<ZstdLibrary> load() {
        if (!SystemZstdLibrary.class.getModule().isNativeAccessEnabled() || ADDRESS.byteSize() != Long.BYTES) {
            return Optional.empty();
        }
        try {
            SymbolLookup symbols = SymbolLookup.libraryLookup("libzstd.so.1", Arena.global());
            // The newest function that is used.
            return symbols.find("ZSTD_compress2").isPresent()
                    ? Optional.of(new SystemZstdLibrary(symbols))
                    : Optional.empty();
        } catch (IllegalArgumentException notInstalled) {
            return Optional.empty();
        }
    }

    @Override
    public Context createCompressor(int level, int hashLog, int minMatch) {
        MethodHandle setParameter = link("ZSTD_CCtx_setParameter", SET_PARAMETER);
        long address = allocateContext("ZSTD_createCCtx");
        for (int[] parameter : new int[][] {{COMPRESSION_LEVEL, level}, {HASH_LOG, hashLog}, {MIN_MATCH, minMatch}}) {
            callChecked(() -> (long) setParameter.invokeExact(address, parameter[0], parameter[1]));
        }
        return bindContext(address, "ZSTD_compress2", "ZSTD_freeCCtx");
    }

    @Override
    public Context createDecompressor() {
        return bindContext(allocateContext("ZSTD_createDCtx"), "ZSTD_decompressDCtx", "ZSTD_freeDCtx");
    }

    private long allocateContext(String createFunction) {
        long address = call(() -> (long) link(createFunction, CREATE).invokeExact());
        if (address == 0) {
            throw new OutOfMemoryError(createFunction + " returned null");
        }
        return address;
    }

    private Context bindContext(long address, String transformFunction, String freeFunction) {
        MethodHandle transform = link(transformFunction, TRANSFORM);
        FrameFunction function = (target, targetOffset, capacity, source, sourceOffset, length) -> {
            MemorySegment output = MemorySegment.ofBuffer(target.slice(targetOffset, capacity));
            MemorySegment input = MemorySegment.ofBuffer(source.slice(sourceOffset, length));
            return callChecked(
                    () -> (long) transform.invokeExact(address, output, (long) capacity, input, (long) length));
        };
        return new Context(
                function,
                () -> callChecked(() -> (long) link(freeFunction, FREE).invokeExact(address)));
    }

    private MethodHandle link(String function, FunctionDescriptor signature) {
        return Linker.nativeLinker().downcallHandle(symbols.findOrThrow(function), signature);
    }

    /** The library returns an error as a small negative {@code size_t}. */
    private static int callChecked(Downcall downcall) {
        long result = call(downcall);
        if (result < 0) {
            throw new IllegalStateException("libzstd reported error " + -result);
        }
        return Math.toIntExact(result);
    }

    private static long call(Downcall downcall) {
        try {
            return downcall.invoke();
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("A downcall threw a checked exception", e);
        }
    }
}

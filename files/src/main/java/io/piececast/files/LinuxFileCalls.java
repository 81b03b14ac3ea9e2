package io.piececast.files;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The system calls on files that the JDK lacks. They need 64-bit Linux and native access. Thread-safe. */
final class LinuxFileCalls {
    /** The constants below are the same on these architectures. */
    private static final boolean IS_AVAILABLE = System.getProperty("os.name").equals("Linux")
            && List.of("amd64", "aarch64", "ppc64le", "riscv64", "s390x").contains(System.getProperty("os.arch"))
            && LinuxFileCalls.class.getModule().isNativeAccessEnabled();

    /** O_RDONLY, O_CLOEXEC, and O_NONBLOCK so that a file that was replaced by a pipe does not block. */
    private static final int OPEN_FLAGS = 0x80800;

    private static final int AT_FDCWD = -100;
    private static final int RENAME_EXCHANGE = 2;
    private static final int SEEK_DATA = 3;
    private static final int SEEK_HOLE = 4;
    private static final int ENXIO = 6;

    private LinuxFileCalls() {}

    /** Returns the start and the end of each range of data in the first {@code size} bytes, or null if they are unknown. */
    static long @Nullable [] findDataRanges(Path file, long size) {
        if (!IS_AVAILABLE) {
            return null;
        }
        try (NativeCalls calls = new NativeCalls()) {
            int descriptor = calls.open(file);
            LongStream.Builder ranges = LongStream.builder();
            for (long end = 0; end < size; ) {
                long start = calls.invoke(NativeCalls.LSEEK, descriptor, end, SEEK_DATA, 0, 0);
                if (start >= size || (start < 0 && calls.getErrno() == ENXIO)) {
                    break;
                }
                if (start < end) {
                    return null;
                }
                end = Math.min(size, calls.invoke(NativeCalls.LSEEK, descriptor, start, SEEK_HOLE, 0, 0));
                if (end <= start) {
                    return null;
                }
                ranges.add(start).add(end);
            }
            return ranges.build().toArray();
        }
    }

    /** Swaps two paths atomically. Returns false, with nothing changed, if that fails or is not supported. */
    static boolean tryExchange(Path first, Path second) {
        if (!IS_AVAILABLE || NativeCalls.RENAMEAT2.isEmpty()) {
            return false;
        }
        try (NativeCalls calls = new NativeCalls()) {
            long firstName = calls.copyPath(first);
            long secondName = calls.copyPath(second);
            MemorySegment function = NativeCalls.RENAMEAT2.get();
            return (int) calls.invoke(function, AT_FDCWD, firstName, AT_FDCWD, secondName, RENAME_EXCHANGE) == 0;
        }
    }

    /** Syncs the whole file system that has {@code directory}. Returns false if that is not supported. */
    static boolean trySyncFileSystem(Path directory) throws IOException {
        if (!IS_AVAILABLE) {
            return false;
        }
        try (NativeCalls calls = new NativeCalls()) {
            int descriptor = calls.open(directory);
            if (descriptor >= 0 && (int) calls.invoke(NativeCalls.SYNCFS, descriptor, 0, 0, 0, 0) != 0) {
                throw new FileSystemException(
                        directory.toString(), null, "syncfs failed with errno " + calls.getErrno());
            }
            return descriptor >= 0;
        }
    }

    /** The memory and the file descriptor of a sequence of calls on one thread. */
    @SuppressWarnings("restricted")
    private static final class NativeCalls implements AutoCloseable {
        static final MemorySegment LSEEK = findFunction("lseek").orElseThrow();
        static final MemorySegment SYNCFS = findFunction("syncfs").orElseThrow();
        static final Optional<MemorySegment> RENAMEAT2 = findFunction("renameat2");
        private static final MemorySegment OPEN = findFunction("open").orElseThrow();
        private static final MemorySegment CLOSE = findFunction("close").orElseThrow();
        private static final long ERRNO_OFFSET =
                Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));

        /** All arguments are passed in registers, so one signature serves every function, and is linked only once. */
        private static final MethodHandle DOWNCALL = Linker.nativeLinker()
                .downcallHandle(
                        FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                        Linker.Option.captureCallState("errno"));

        private final Arena arena = Arena.ofConfined();
        private final MemorySegment callState = arena.allocate(Linker.Option.captureStateLayout());
        private int descriptor = -1;

        /** Returns a descriptor that {@link #close} closes, or -1. */
        int open(Path path) {
            descriptor = (int) invoke(OPEN, copyPath(path), OPEN_FLAGS, 0, 0, 0);
            return descriptor;
        }

        /** Returns the address of a C string. */
        long copyPath(Path path) {
            StringBuilder bytes = new StringBuilder();
            for (Path name : path.toAbsolutePath()) {
                bytes.append('/').append(FileNameCodec.encode(name));
            }
            return arena.allocateFrom(bytes.toString(), ISO_8859_1).address();
        }

        /** The caller narrows the result of a function that returns an {@code int}. */
        long invoke(MemorySegment function, long first, long second, long third, long fourth, long fifth) {
            try {
                return (long) DOWNCALL.invokeExact(function, callState, first, second, third, fourth, fifth);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }

        int getErrno() {
            return callState.get(JAVA_INT, ERRNO_OFFSET);
        }

        @Override
        public void close() {
            if (descriptor >= 0) {
                var _ = invoke(CLOSE, descriptor, 0, 0, 0, 0);
            }
            arena.close();
        }

        private static Optional<MemorySegment> findFunction(String name) {
            return Linker.nativeLinker().defaultLookup().find(name);
        }
    }
}

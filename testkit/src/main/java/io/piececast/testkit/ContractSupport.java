package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import io.piececast.spi.DaemonThreads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** Assertions and helpers that several suites use. */
final class ContractSupport {
    private static final int THREAD_COUNT = 8;
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final int MAX_GC_COUNT = 12;

    private ContractSupport() {}

    /** The work of one thread. */
    interface ThreadTask {
        void run(int threadIndex) throws Exception;
    }

    static void runConcurrently(ThreadTask threadTask) {
        runConcurrently(THREAD_COUNT, TIMEOUT, threadTask);
    }

    /** Starts {@code threadCount} threads at the same moment, and fails if any of them fails or times out. */
    static void runConcurrently(int threadCount, Duration timeout, ThreadTask threadTask) {
        CyclicBarrier start = new CyclicBarrier(threadCount);
        List<FutureTask<?>> tasks = new ArrayList<>();
        for (int i = 0; i < threadCount; i++) {
            int threadIndex = i;
            tasks.add(new FutureTask<>(() -> {
                start.await();
                threadTask.run(threadIndex);
                return threadIndex;
            }));
            new DaemonThreads("contract").newThread(tasks.getLast()).start();
        }
        List<Throwable> failures = new ArrayList<>();
        for (FutureTask<?> task : tasks) {
            try {
                Uninterruptibles.getUninterruptibly(task, timeout);
            } catch (ExecutionException | TimeoutException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw new AssertionError("Failed when several threads called at once: " + failures.get(0), failures.get(0));
        }
    }

    /** Returns the names of the library threads outside {@code threadsBefore} that do not end within {@code timeout}. */
    static List<String> findLeakedThreads(Set<Thread> threadsBefore, Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        List<Thread> threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("piececast-") && !threadsBefore.contains(thread))
                .toList();
        threads.forEach(thread ->
                Uninterruptibles.joinUninterruptibly(thread, Duration.ofNanos(deadlineNanos - System.nanoTime())));
        return threads.stream().filter(Thread::isAlive).map(Thread::getName).toList();
    }

    static void assertCollected(Reference<?> reference, String description) {
        for (int i = 0; i < MAX_GC_COUNT && reference.get() != null; i++) {
            System.gc();
            // A thread that has just finished with it may not have released it yet. The waits add up to 4 s.
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1L << i));
        }
        assertTrue(reference.get() == null, "The plugin keeps a reference to " + description);
    }

    static byte[] randomBytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static OutputStream createFailingOutput(IOException failure) {
        return new OutputStream() {
            @Override
            public void write(int octet) throws IOException {
                throw failure;
            }
        };
    }

    static ByteArrayOutputStream createBorrowedOutput() {
        return new ByteArrayOutputStream() {
            @Override
            public void close() {
                throw new AssertionError("A borrowed stream was closed");
            }
        };
    }

    /** Reports only the first difference, since the arrays may be large. */
    static void assertSameBytes(ByteBuffer actual, byte[] expected, String description) {
        assertThat(actual.remaining()).as("the length of " + description).isEqualTo(expected.length);
        assertThat(actual.mismatch(ByteBuffer.wrap(expected)))
                .as("the first wrong byte of " + description)
                .isEqualTo(-1);
    }
}

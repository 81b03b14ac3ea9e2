package io.piececast.benchmarks.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.ChildJvm;
import io.piececast.benchmarks.Commands;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.NamespaceNetwork;
import io.piececast.benchmarks.Payloads;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.Transfer;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A transfer during which the executor on host 1 is stopped, once half of the value has reached it. */
final class PausedExecutorCase {
    private static final Payloads PAYLOAD = Payloads.MIB_128;
    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private PausedExecutorCase() {}

    /** Times the other executors. With {@code isLast}, the session's JVMs are ended afterwards. */
    static Sample measure(BenchmarkSession session, boolean isLast) {
        ChildJvm driver = session.getCluster().getOrigin();
        NamespaceNetwork namespaces = session.getHosts().getNamespaces();
        ProcessHandle pausedExecutor =
                ProcessHandle.of(driver.call(PausedExecutorJob::getPausedPid)).orElseThrow();
        Measurements.prepare(session.getCluster(), PAYLOAD);
        long halfwayBytes = getPausedHostBytes(namespaces) + PAYLOAD.size / 2;
        driver.run(PausedExecutorJob::start);
        waitUntil(() -> getPausedHostBytes(namespaces) >= halfwayBytes);
        sendSignal(pausedExecutor, "STOP");
        Transfer transfer;
        try {
            waitUntil(() ->
                    driver.call(PausedExecutorJob::getHealthyReads).reads().size()
                            == session.getNetwork().receiverCount() - 1);
            transfer = driver.call(PausedExecutorJob::getHealthyReads);
            if (driver.call(PausedExecutorJob::hasPausedExecutorRead)) {
                throw new IllegalStateException("The paused executor finished despite the fault");
            }
        } finally {
            sendSignal(pausedExecutor, "CONT");
        }
        if (isLast) {
            session.close();
        } else {
            driver.run(PausedExecutorJob::finish);
            session.getCluster().verify(0);
            session.getCluster().destroy();
        }
        return new Sample().with(Sample.SECONDS, transfer.getSeconds());
    }

    private static long getPausedHostBytes(NamespaceNetwork namespaces) {
        return requireNonNull(namespaces.readTraffic().received().get(1));
    }

    /** Spark may have ended the executor meanwhile. */
    private static void sendSignal(ProcessHandle process, String signal) {
        if (process.isAlive()) {
            Commands.run("sh", "-c", "kill -" + signal + " " + process.pid());
        }
    }

    private static void waitUntil(BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadlineNanos) {
                throw new IllegalStateException("The transfer did not end in " + TIMEOUT.toMinutes() + " minutes");
            }
            Uninterruptibles.sleepUninterruptibly(POLL_INTERVAL);
        }
    }
}

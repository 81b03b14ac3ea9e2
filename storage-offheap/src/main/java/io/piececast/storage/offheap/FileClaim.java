package io.piececast.storage.offheap;

import io.piececast.spi.Claim;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * A claim with numbered terms. The process that creates the next term's file holds the claim, and reports progress by
 * appending to that file. After 1 s without progress, or a release, another may start the next term.
 */
final class FileClaim implements Claim {
    private static final long TAKEOVER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long HEARTBEAT_INTERVAL_NANOS = TAKEOVER_TIMEOUT_NANOS / 10;
    private static final long POLL_INTERVAL_NANOS = TAKEOVER_TIMEOUT_NANOS / 50;

    private final Path directory;
    private final LongSupplier nanoClock;
    private int latestTerm;
    private long latestLength;
    private long lastProgressNanos;
    private long lastPollNanos;
    private int ownTerm;
    private long lastHeartbeatNanos;

    FileClaim(Path directory, LongSupplier nanoClock) {
        this.directory = directory;
        this.nanoClock = nanoClock;
        this.lastPollNanos = nanoClock.getAsLong() - POLL_INTERVAL_NANOS;
    }

    @Override
    public synchronized boolean tryTake() {
        pollLatestTerm();
        if (latestTerm > 0 && (ownTerm == latestTerm || lastPollNanos - lastProgressNanos < TAKEOVER_TIMEOUT_NANOS)) {
            return ownTerm == latestTerm;
        }
        try {
            if (!getTermFile(latestTerm + 1).createNewFile()) {
                return false;
            }
        } catch (IOException e) {
            System.getLogger("io.piececast")
                    .log(System.Logger.Level.DEBUG, "Cannot create a claim file, so the work may be done twice", e);
        }
        ownTerm = ++latestTerm;
        latestLength = 0;
        lastHeartbeatNanos = nanoClock.getAsLong() - HEARTBEAT_INTERVAL_NANOS;
        return true;
    }

    @Override
    public synchronized void progress() {
        long nowNanos = nanoClock.getAsLong();
        if (ownTerm > 0 && nowNanos - lastHeartbeatNanos >= HEARTBEAT_INTERVAL_NANOS) {
            lastHeartbeatNanos = nowNanos;
            try (FileOutputStream out = new FileOutputStream(getTermFile(ownTerm), true)) {
                out.write(0);
            } catch (IOException e) {
                System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot append to a claim file", e);
            }
        }
    }

    @Override
    public synchronized void release() {
        try {
            var _ = ownTerm > 0 && getReleaseFile(ownTerm).createNewFile();
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot release a claim", e);
        }
    }

    @Override
    public synchronized boolean isOvertaken() {
        pollLatestTerm();
        return latestTerm > ownTerm && latestLength > 0;
    }

    private void pollLatestTerm() {
        long nowNanos = nanoClock.getAsLong();
        if (nowNanos - lastPollNanos >= POLL_INTERVAL_NANOS) {
            lastPollNanos = nowNanos;
            int term = latestTerm;
            while (getTermFile(term + 1).exists()) {
                term++;
            }
            long length = getTermFile(term).length();
            if (term != latestTerm || length != latestLength) {
                latestTerm = term;
                latestLength = length;
                lastProgressNanos = nowNanos;
            }
            if (term > ownTerm && getReleaseFile(term).exists()) {
                lastProgressNanos = nowNanos - TAKEOVER_TIMEOUT_NANOS;
            }
        }
    }

    private File getReleaseFile(int term) {
        return directory.resolve("released-" + term).toFile();
    }

    private File getTermFile(int term) {
        return directory.resolve("claim-" + term).toFile();
    }
}

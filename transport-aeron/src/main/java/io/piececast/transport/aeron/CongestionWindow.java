package io.piececast.transport.aeron;

import io.aeron.driver.CongestionControl;
import java.net.InetSocketAddress;

/**
 * Limits the bytes in flight from one peer: the window grows steadily and halves on loss, as in Scalable TCP. Aeron's
 * own CUBIC counts in units of a publication's {@code mtu}, which here is a whole batch and too coarse.
 */
final class CongestionWindow implements CongestionControl {
    /** The driver reports progress every quarter of a window, and the rest must hold the largest datagram. */
    private static final int MIN_WINDOW_BYTES = 12 << 10;

    private static final int INITIAL_WINDOW_BYTES = 64 << 10;
    private static final int GROWTH_DIVISOR = 32;

    private final int maxWindowBytes;
    private final Runnable onLoss;
    private int windowBytes;
    private boolean slowStart = true;
    private long recoveryPosition;
    private long lastGrowthPosition;

    CongestionWindow(int maxWindowBytes, Runnable onLoss) {
        this.maxWindowBytes = maxWindowBytes;
        this.onLoss = onLoss;
        this.windowBytes = initialWindowLength();
    }

    @Override
    public long onTrackRebuild(
            long nowNs,
            long consumedPosition,
            long reportedPosition,
            long highWatermark,
            long oldRebuildPosition,
            long rebuildPosition,
            boolean newGap) {
        if (newGap) {
            onLoss.run();
            // Gaps in what was already in flight are one event.
            if (rebuildPosition >= recoveryPosition) {
                recoveryPosition = Math.max(highWatermark, reportedPosition + windowBytes);
                lastGrowthPosition = recoveryPosition;
                slowStart = false;
                windowBytes = Math.max(MIN_WINDOW_BYTES, windowBytes / 2);
            }
        } else if (consumedPosition - lastGrowthPosition >= windowBytes) {
            lastGrowthPosition = consumedPosition;
            windowBytes =
                    Math.min(maxWindowBytes, slowStart ? 2 * windowBytes : windowBytes + windowBytes / GROWTH_DIVISOR);
        }
        return CongestionControl.packOutcome(windowBytes, false);
    }

    @Override
    public int initialWindowLength() {
        return Math.min(maxWindowBytes, INITIAL_WINDOW_BYTES);
    }

    @Override
    public int maxWindowLength() {
        return maxWindowBytes;
    }

    @Override
    public boolean shouldMeasureRtt(long nowNs) {
        return false;
    }

    @Override
    public void onRttMeasurementSent(long nowNs) {}

    @Override
    public void onRttMeasurement(long nowNs, long rttNs, InetSocketAddress source) {}

    @Override
    public void close() {}
}

package io.piececast.transport.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import io.aeron.driver.CongestionControl;
import org.junit.jupiter.api.Test;

class CongestionWindowTest {
    private static final int MAX = 256 << 10;

    private final CongestionWindow control = new CongestionWindow(MAX, () -> {});
    private long position;
    private int window = control.initialWindowLength();

    @Test
    void gapsInOneWindowHalveItOnceAndItRecovers() {
        advanceByWindows(3);
        assertThat(window).isEqualTo(MAX);
        track(1000, true);
        track(1000, true);
        assertThat(window).isEqualTo(MAX / 2);
        advanceByWindows(5);
        assertThat(window).isStrictlyBetween(MAX / 2, 3 * MAX / 4);
        advanceByWindows(50);
        assertThat(window).isEqualTo(MAX);
    }

    @Test
    void minimumWindowFitsTheLargestDatagram() {
        for (int i = 0; i < 20; i++) {
            track(MAX, true);
        }
        assertThat(window - CongestionControl.threshold(window)).isBetween(8960, 16 << 10);
    }

    private void advanceByWindows(int count) {
        for (int i = 0; i < count; i++) {
            track(window, false);
        }
    }

    private void track(int bytes, boolean gap) {
        position += bytes;
        long highest = gap ? position + window : position;
        window = CongestionControl.receiverWindowLength(
                control.onTrackRebuild(0, position, position, highest, position, position, gap));
    }
}

package io.piececast.storage.offheap;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.Claim;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileClaimTest {
    private final AtomicLong clock = new AtomicLong();

    @TempDir
    Path directory;

    @Test
    void claimIsKeptWhileProgressingAndTakenOverOnceAfterTheTimeout() {
        Claim holder = createClaim();
        Claim second = createClaim();
        Claim third = createClaim();
        assertThat(holder.tryTake()).isTrue();
        for (int i = 0; i < 10; i++) {
            holder.progress();
            assertThat(second.tryTake()).isFalse();
            assertThat(third.tryTake()).isFalse();
            advanceClock(900);
        }
        assertThat(second.tryTake()).isFalse();

        advanceClock(100);
        assertThat(second.tryTake()).isTrue();
        assertThat(third.tryTake()).isFalse();
        assertThat(holder.isOvertaken()).isFalse();

        second.progress();
        advanceClock(100);
        assertThat(holder.isOvertaken()).isTrue();
        assertThat(holder.tryTake()).isFalse();
        assertThat(second.isOvertaken()).isFalse();
    }

    private Claim createClaim() {
        return new FileClaim(directory, clock::get);
    }

    private void advanceClock(long millis) {
        clock.addAndGet(TimeUnit.MILLISECONDS.toNanos(millis));
    }
}

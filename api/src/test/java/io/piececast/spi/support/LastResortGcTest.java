package io.piececast.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LastResortGcTest {
    @Test
    void clearsUnreachableObjectsAndCountsTheCollection() {
        long countBefore = LastResortGc.collectionCount();
        WeakReference<Object> reference = new WeakReference<>(new Object());
        LastResortGc.collect();
        assertThat(reference.refersTo(null)).isTrue();
        assertThat(LastResortGc.collectionCount()).isEqualTo(countBefore + 1);
    }

    @Test
    void delaysARequestWithinThePauseEvenIfInterrupted() {
        List<Long> startNanos = new ArrayList<>();
        LastResortGc gc = new LastResortGc(() -> startNanos.add(System.nanoTime()));
        gc.awaitCollection();
        Thread.currentThread().interrupt();
        gc.awaitCollection();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(startNanos).hasSize(2);
        assertThat(startNanos.get(1) - startNanos.get(0)).isGreaterThanOrEqualTo(TimeUnit.MILLISECONDS.toNanos(10));
    }
}

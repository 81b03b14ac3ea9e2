package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Blocks the threads that call {@link #pause} until {@link #release} or {@link #close}. */
final class PausePoint implements AutoCloseable {
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    void pause() {
        reached.countDown();
        assertThat(Uninterruptibles.awaitUninterruptibly(released, 60, TimeUnit.SECONDS))
                .as("the pause point was released")
                .isTrue();
    }

    void awaitPaused() throws InterruptedException {
        assertThat(reached.await(20, TimeUnit.SECONDS))
                .as("the pause point was reached")
                .isTrue();
    }

    void release() {
        released.countDown();
    }

    @Override
    public void close() {
        release();
    }
}

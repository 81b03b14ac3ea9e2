package io.piececast.spi.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefCountedTest {
    private static final class Resource extends RefCounted {
        int freeCount;

        @Override
        protected void free() {
            freeCount++;
        }
    }

    private final Resource resource = new Resource();

    @Test
    void onlyTheLastReleaseFrees() {
        IntStream.range(0, 10_000).parallel().forEach(_ -> resource.retain());
        IntStream.range(0, 10_000).parallel().forEach(_ -> resource.release());
        assertThat(resource.freeCount).isZero();
        resource.release();
        assertThat(resource.freeCount).isOne();
    }

    @Test
    void freedResourceRejectsRetainAndRelease() {
        resource.release();
        assertThat(resource.tryRetain()).isFalse();
        assertThatIllegalStateException().isThrownBy(resource::retain).withMessageContaining("Cannot retain");
        assertThatIllegalStateException().isThrownBy(resource::release).withMessageContaining("Cannot release");
        assertThat(resource.tryRetain()).isFalse();
        assertThat(resource.freeCount).isOne();
    }
}

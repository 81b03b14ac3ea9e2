package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.FetchException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverChannelTest {
    private static final int FILE_BYTES = 200_000;

    private final byte[] content = new byte[FILE_BYTES];
    private final List<String> events = new ArrayList<>();

    FailoverChannelTest() {
        new SplittableRandom(1).nextBytes(content);
    }

    @Test
    void aHealthySourceNeedsNoFallback() throws IOException {
        assertThat(readAll(new ByteArrayInputStream(content), new byte[0])).isEqualTo(content);
        assertThat(events).containsOnly("end");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_536, 100_001, FILE_BYTES})
    void continuesAtTheOffsetOfTheFailure(int offset) throws IOException {
        assertThat(readAll(createFailingStream(offset), content)).isEqualTo(content);
        assertThat(events).containsExactly("stalled");
    }

    @Test
    void neverJoinsTwoVersionsOfAFile() {
        byte[] rewritten = content.clone();
        rewritten[70_000]++;

        for (byte[] changed : List.of(rewritten, Arrays.copyOf(content, 99_999))) {
            assertThatThrownBy(() -> readAll(createFailingStream(100_000), changed))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("changed on the driver");
        }
    }

    @Test
    void anInterruptedReaderDoesNotFallBack() {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> readAll(createFailingStream(10), content)).hasMessage("stalled");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(events).isEmpty();
    }

    private InputStream createFailingStream(int offset) {
        return new SequenceInputStream(new ByteArrayInputStream(content, 0, offset), new InputStream() {
            @Override
            public int read() {
                throw new FetchException("stalled");
            }

            @Override
            public int read(byte[] target, int start, int length) {
                return read();
            }
        });
    }

    private byte[] readAll(InputStream primary, byte[] fallbackContent) throws IOException {
        try (InputStream in = Channels.newInputStream(new FailoverChannel(
                primary,
                failure -> {
                    events.add(failure.getMessage());
                    return Channels.newChannel(new ByteArrayInputStream(fallbackContent));
                },
                () -> events.add("end")))) {
            return in.readAllBytes();
        }
    }
}

package io.piececast.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.FeedSetUp;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

/** Side inputs that an earlier release serialized, as in a stored job graph. */
class StoredSideInputTest {
    /** A fixture names this type, so it keeps its name and component. */
    record AddPrefix(String prefix) implements FeedSetUp<String, String> {
        @Override
        public String apply(String value) {
            return prefix + value;
        }
    }

    @Test
    void storedSideInputKeepsItsName() throws Exception {
        assertThat(readSideInput("named.ser"))
                .hasToString("SideInput(cities)")
                .usingRecursiveComparison()
                .isEqualTo(SideInput.named("cities"));
    }

    @Test
    void storedSideInputKeepsItsTokenAndSetUpFunction() throws Exception {
        String token = new String(readBytes("token.txt"), UTF_8).strip();

        assertThat(readSideInput("with-token-and-set-up.ser"))
                .usingRecursiveComparison()
                .withStrictTypeChecking()
                .isEqualTo(SideInput.<String>of("cities", token).withSetUp("prefix", new AddPrefix("in ")));
    }

    private static SideInput<?> readSideInput(String fileName) throws IOException, ClassNotFoundException {
        return InstantiationUtil.deserializeObject(readBytes(fileName), StoredSideInputTest.class.getClassLoader());
    }

    private static byte[] readBytes(String fileName) throws IOException {
        try (InputStream in =
                requireNonNull(StoredSideInputTest.class.getResourceAsStream("stored/" + fileName), fileName)) {
            return in.readAllBytes();
        }
    }
}

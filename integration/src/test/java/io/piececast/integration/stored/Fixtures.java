package io.piececast.integration.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;

/** Reads what {@link FixtureWriter} wrote with an earlier release. */
final class Fixtures {
    private Fixtures() {}

    static byte[] readBytes(String fileName) throws IOException {
        try (InputStream in = requireNonNull(Fixtures.class.getResourceAsStream(fileName), fileName)) {
            return in.readAllBytes();
        }
    }

    static Object readObject(String name) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(new ByteArrayInputStream(readBytes(name + ".ser"))).readObject();
    }

    static String readToken(int port) throws IOException {
        return new String(readBytes("token-" + port + ".txt"), UTF_8).strip();
    }
}

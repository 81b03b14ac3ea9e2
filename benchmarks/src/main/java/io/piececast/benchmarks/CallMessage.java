package io.piececast.benchmarks;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Base64;

/** A call, or its result or failure, as one line on a pipe between a JVM and its parent. */
record CallMessage(long id, Object body) implements Serializable {
    /** Distinguishes messages from the JVM's own output, such as Flight Recorder's. */
    static final String PREFIX = "\u0001";

    String encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return PREFIX + Base64.getEncoder().encodeToString(bytes.toByteArray()) + "\n";
    }

    static CallMessage decode(String line) throws IOException, ClassNotFoundException {
        byte[] bytes = Base64.getDecoder().decode(line.substring(PREFIX.length()));
        return (CallMessage) new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
    }
}

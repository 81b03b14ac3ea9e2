package io.piececast.flink.jobs;

import java.io.Serializable;
import java.util.Random;

/** A value whose class only the job's jar has. The payload makes it too large to miss in a checkpoint. */
public final class Rules implements Serializable {
    public static final int PAYLOAD_BYTES = 1 << 20;

    private static final long serialVersionUID = 1;

    final String label;
    final byte[] payload = new byte[PAYLOAD_BYTES];

    public Rules(String label) {
        this.label = label;
        new Random(label.hashCode()).nextBytes(payload);
    }
}

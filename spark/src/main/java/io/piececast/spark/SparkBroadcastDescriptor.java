package io.piececast.spark;

import java.io.Serializable;

/** What an executor needs to fetch one of Spark's broadcasts. Not a record, which Spark's Kryo cannot write. */
final class SparkBroadcastDescriptor implements Serializable {
    private static final long serialVersionUID = 1;

    /** The token, encrypted by {@link TokenCipher}. */
    final byte[] encryptedToken;

    /** Piececast's own id, as text. */
    final String broadcastId;

    final boolean isTable;

    SparkBroadcastDescriptor(byte[] encryptedToken, String broadcastId, boolean isTable) {
        this.encryptedToken = encryptedToken;
        this.broadcastId = broadcastId;
        this.isTable = isTable;
    }
}

package io.piececast.core.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.runtime.crypto.AesGcm;
import io.piececast.runtime.crypto.Hkdf;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** A key from which others are derived. It never shows in a log. */
public final class Secret {
    static final int LENGTH = 32;
    private static final int NAME_LENGTH = 16;

    private final byte[] bytes;

    Secret(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Returns a new manager's key. */
    public static Secret generate(RandomGenerator random) {
        byte[] bytes = new byte[LENGTH];
        random.nextBytes(bytes);
        return new Secret(bytes);
    }

    /** Returns the secret of this manager's broadcast with that number. */
    public Secret deriveBroadcastSecret(long number) {
        return new Secret(derive("broadcast " + number, LENGTH));
    }

    /** Compares in constant time. */
    public boolean matches(Secret other) {
        return MessageDigest.isEqual(bytes, other.bytes);
    }

    /** Returns a name that only holders of this secret can know, and that reveals nothing about it. */
    String deriveName(String purpose) {
        return HexFormat.of().formatHex(derive("name " + purpose, NAME_LENGTH));
    }

    byte[] derivePieceKey() {
        return derive("pieces", AesGcm.KEY_LENGTH);
    }

    public byte[] toBytes() {
        return bytes.clone();
    }

    private byte[] derive(String purpose, int length) {
        return Hkdf.expand(bytes, ("piececast " + purpose).getBytes(UTF_8), length);
    }

    @Override
    public String toString() {
        return "(secret)";
    }
}

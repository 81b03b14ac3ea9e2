package io.piececast.runtime.crypto;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-GCM from the JVM's security providers. */
final class JdkAesGcm implements AesGcm {
    /** From 512 bytes, the JDK takes the path that a piece takes. */
    private static final int WARM_UP_LENGTH = 528;

    private static final int CALLS_PER_ROUND = 100;

    /** Enough calls to pass C2's threshold. Later rounds only keep its task from being dropped as stale. */
    private static final int ROUNDS_WITHOUT_PAUSE = 60;

    private static final int MAX_ROUNDS = 600;
    private static final long ROUND_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int PROBE_LENGTH = 16 << 10;

    /** A probe takes about 10 us with the intrinsics, and 300 us without. */
    private static final long COMPILED_PROBE_NANOS = 50_000;

    private static final ThreadLocal<Cipher> CIPHER = new ThreadLocal<>();

    @Override
    public void encrypt(byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target) {
        if (!transform(Cipher.ENCRYPT_MODE, key, nonce, associatedData, source, target)) {
            throw new IllegalStateException("AES-GCM reported a wrong tag while it encrypted");
        }
    }

    @Override
    public boolean decrypt(byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target) {
        return transform(Cipher.DECRYPT_MODE, key, nonce, associatedData, source, target);
    }

    /**
     * The JDK uses the processor's AES and GHASH instructions only once C2 has compiled their callers, and is 50 times
     * slower until then. That takes thousands of calls, which large pieces do not supply. The calls go through
     * {@link #decrypt} itself, since C2 inlines the intrinsics into whichever caller is hot.
     */
    @Override
    public void warmUp() {
        byte[] key = new byte[KEY_LENGTH];
        byte[] nonce = new byte[NONCE_LENGTH];
        ByteBuffer small = encryptZeros(key, nonce, WARM_UP_LENGTH);
        // The JDK rejects a second encryption under one key and nonce.
        byte[] probeNonce = nonce.clone();
        probeNonce[0]++;
        ByteBuffer probe = encryptZeros(key, probeNonce, PROBE_LENGTH);
        ByteBuffer target = ByteBuffer.allocate(PROBE_LENGTH);
        for (int round = 0; round < MAX_ROUNDS && !Thread.currentThread().isInterrupted(); round++) {
            for (int i = 0; i < CALLS_PER_ROUND; i++) {
                decrypt(key, nonce, key, small, target);
            }
            long start = System.nanoTime();
            decrypt(key, probeNonce, key, probe, target);
            if (System.nanoTime() - start < COMPILED_PROBE_NANOS) {
                return;
            }
            if (round >= ROUNDS_WITHOUT_PAUSE) {
                LockSupport.parkNanos(ROUND_PAUSE_NANOS);
            }
        }
    }

    private ByteBuffer encryptZeros(byte[] key, byte[] nonce, int length) {
        ByteBuffer ciphertext = ByteBuffer.allocate(length + TAG_LENGTH);
        encrypt(key, nonce, key, ByteBuffer.allocate(length), ciphertext);
        return ciphertext;
    }

    private static boolean transform(
            int mode, byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target) {
        try {
            Cipher cipher = CIPHER.get();
            if (cipher == null) {
                cipher = Cipher.getInstance("AES/GCM/NoPadding");
                CIPHER.set(cipher);
            }
            cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_LENGTH * Byte.SIZE, nonce));
            cipher.updateAAD(associatedData);
            cipher.doFinal(
                    source.array(),
                    source.arrayOffset() + source.position(),
                    source.remaining(),
                    target.array(),
                    target.arrayOffset() + target.position());
            return true;
        } catch (BadPaddingException wrongTag) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM's AES-GCM failed: " + e, e);
        }
    }
}

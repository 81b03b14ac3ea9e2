package io.piececast.runtime.crypto;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;

/** AES-GCM from the system's libcrypto, which runs at full speed from the first call. */
final class LibcryptoAesGcm implements AesGcm {
    /** A critical call delays every safepoint until it returns, which for this length is about 0.1 ms. */
    private static final int MAX_UPDATE_LENGTH = 256 << 10;

    /** The ciphertext and tag of 16 zero bytes under a zero key and nonce: test case 2 of the GCM specification. */
    private static final String KNOWN_ANSWER = "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf";

    private final long algorithm;

    private LibcryptoAesGcm() throws Throwable {
        // Its exit handler would free the library's state under daemon threads that still use it.
        check((int) Libcrypto.INIT_CRYPTO.invokeExact(Libcrypto.OPENSSL_INIT_NO_ATEXIT, 0L), "OPENSSL_init_crypto");
        algorithm = (long) Libcrypto.AES_128_GCM.invokeExact();
    }

    /** Returns nothing without native access, without the library, or if the library's configuration lacks the cipher. */
    static Optional<AesGcm> load() {
        // Without the grant, the JVM would print a warning or throw.
        if (!LibcryptoAesGcm.class.getModule().isNativeAccessEnabled()) {
            return Optional.empty();
        }
        try {
            AesGcm provider = new LibcryptoAesGcm();
            byte[] answer = new byte[2 * TAG_LENGTH];
            provider.encrypt(
                    new byte[KEY_LENGTH],
                    new byte[NONCE_LENGTH],
                    new byte[0],
                    ByteBuffer.allocate(TAG_LENGTH),
                    ByteBuffer.wrap(answer));
            check(HexFormat.of().formatHex(answer).equals(KNOWN_ANSWER) ? 1 : 0, "known-answer test");
            return Optional.of(provider);
        } catch (Throwable e) {
            System.getLogger("io.piececast")
                    .log(System.Logger.Level.DEBUG, "libcrypto is unavailable, so AES-GCM comes from the JDK", e);
            return Optional.empty();
        }
    }

    @Override
    public void encrypt(byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target) {
        MemorySegment output = MemorySegment.ofBuffer(target);
        MemorySegment tag = output.asSlice(source.remaining(), TAG_LENGTH);
        check(transform(1, key, nonce, associatedData, MemorySegment.ofBuffer(source), output, tag), "encryption");
    }

    @Override
    public boolean decrypt(byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target) {
        MemorySegment input = MemorySegment.ofBuffer(source);
        long length = input.byteSize() - TAG_LENGTH;
        MemorySegment output = MemorySegment.ofBuffer(target);
        return transform(0, key, nonce, associatedData, input.asSlice(0, length), output, input.asSlice(length)) == 1;
    }

    /** Returns the status of {@code EVP_CipherFinal_ex}. A context for each call costs 1 us, and leaves none to leak. */
    private int transform(
            int encrypt,
            byte[] key,
            byte[] nonce,
            byte[] associatedData,
            MemorySegment input,
            MemorySegment output,
            MemorySegment tag) {
        if (key.length != KEY_LENGTH || nonce.length != NONCE_LENGTH) {
            throw new IllegalArgumentException("key.length " + key.length + " and nonce.length " + nonce.length
                    + " are not " + KEY_LENGTH + " and " + NONCE_LENGTH);
        }
        try {
            long context = (long) Libcrypto.CONTEXT_NEW.invokeExact();
            check(context == 0 ? 0 : 1, "EVP_CIPHER_CTX_new");
            try {
                check(
                        (int) Libcrypto.CIPHER_INIT.invokeExact(
                                context,
                                algorithm,
                                0L,
                                MemorySegment.ofArray(key),
                                MemorySegment.ofArray(nonce),
                                encrypt),
                        "EVP_CipherInit_ex");
                MemorySegment written = MemorySegment.ofArray(new int[1]);
                update(context, MemorySegment.ofArray(associatedData), MemorySegment.NULL, written);
                for (long offset = 0; offset < input.byteSize(); offset += MAX_UPDATE_LENGTH) {
                    long length = Math.min(MAX_UPDATE_LENGTH, input.byteSize() - offset);
                    update(context, input.asSlice(offset, length), output.asSlice(offset, length), written);
                }
                if (encrypt == 0) {
                    transferTag(context, Libcrypto.EVP_CTRL_AEAD_SET_TAG, tag);
                }
                // GCM has no padding, so this writes no output.
                int status = (int) Libcrypto.CIPHER_FINAL.invokeExact(context, output, written);
                if (encrypt == 1) {
                    transferTag(context, Libcrypto.EVP_CTRL_AEAD_GET_TAG, tag);
                }
                return status;
            } finally {
                Libcrypto.CONTEXT_FREE.invokeExact(context);
            }
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("A downcall threw a checked exception", e);
        }
    }

    private static void update(long context, MemorySegment input, MemorySegment output, MemorySegment written)
            throws Throwable {
        check(
                (int) Libcrypto.CIPHER_UPDATE.invokeExact(context, output, written, input, (int) input.byteSize()),
                "EVP_CipherUpdate");
    }

    private static void transferTag(long context, int command, MemorySegment tag) throws Throwable {
        check((int) Libcrypto.CONTEXT_CTRL.invokeExact(context, command, TAG_LENGTH, tag), "EVP_CIPHER_CTX_ctrl");
    }

    private static void check(int status, String step) {
        if (status != 1) {
            throw new IllegalStateException("libcrypto's " + step + " failed with status " + status);
        }
    }
}

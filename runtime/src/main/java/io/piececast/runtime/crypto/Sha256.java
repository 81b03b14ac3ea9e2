package io.piececast.runtime.crypto;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/**
 * SHA-256, from libcrypto where {@link AesGcm} uses that. The JDK's is as fast only once it is compiled, which costs a new
 * JVM over 0.1 s of CPU. Thread-safe.
 */
public final class Sha256 {
    public static final int HASH_LENGTH = 32;

    /** A critical call delays every safepoint until it returns, which for this length is under 1 ms. */
    static final int MAX_NATIVE_LENGTH = 1 << 20;

    static final @Nullable MethodHandle LIBCRYPTO_SHA256 = AesGcm.getDefault() instanceof LibcryptoAesGcm
            ? Libcrypto.link("SHA256", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS))
            : null;

    private Sha256() {}

    /** Returns the hash of {@code length} bytes from {@code offset}. */
    public static byte[] computeHash(byte[] bytes, int offset, int length) {
        if (LIBCRYPTO_SHA256 == null || length > MAX_NATIVE_LENGTH) {
            return computeWithJdk(bytes, offset, length);
        }
        MemorySegment input = MemorySegment.ofArray(bytes).asSlice(offset, length);
        byte[] hash = new byte[HASH_LENGTH];
        long hashAddress;
        try {
            hashAddress = (long) LIBCRYPTO_SHA256.invokeExact(input, (long) length, MemorySegment.ofArray(hash));
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("A downcall threw a checked exception", e);
        }
        if (hashAddress == 0) {
            throw new IllegalStateException("libcrypto's SHA256 failed for length " + length);
        }
        return hash;
    }

    private static byte[] computeWithJdk(byte[] bytes, int offset, int length) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(bytes, offset, length);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}

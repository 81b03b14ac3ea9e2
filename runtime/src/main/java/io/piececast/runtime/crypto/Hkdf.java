package io.piececast.runtime.crypto;

import java.security.GeneralSecurityException;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** HKDF-SHA256's expand step. The extract step is not needed, since every key here is uniformly random already. */
public final class Hkdf {
    private static final String ALGORITHM = "HKDF-SHA256";

    private Hkdf() {}

    /** Returns {@code length} bytes that are independent of those for any other {@code info}. {@code key} has 32 bytes. */
    public static byte[] expand(byte[] key, byte[] info, int length) {
        try {
            return KDF.getInstance(ALGORITHM)
                    .deriveData(HKDFParameterSpec.expandOnly(new SecretKeySpec(key, "Generic"), info, length));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM lacks " + ALGORITHM, e);
        }
    }
}

package io.piececast.runtime.crypto;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;

/**
 * The functions of OpenSSL's libcrypto that AES-GCM needs. Initializing this class loads the library, and throws a
 * {@link LinkageError} if the system has none.
 *
 * <p>Opaque pointers are declared as {@code long}, which needs a 64-bit platform and spares a new JVM the code that
 * wraps and checks a segment. All calls are critical, so that they read and write heap arrays in place.
 */
@SuppressWarnings("restricted")
final class Libcrypto {
    static final int EVP_CTRL_AEAD_GET_TAG = 0x10;
    static final int EVP_CTRL_AEAD_SET_TAG = 0x11;
    static final long OPENSSL_INIT_NO_ATEXIT = 0x80000;

    /** Versioned names only: an unversioned one may be a library with another ABI. */
    private static final List<String> LIBRARY_NAMES = List.of("libcrypto.so.3", "libcrypto.so.4", "libcrypto.so.1.1");

    private static final SymbolLookup LIBRARY = openLibrary();

    static final MethodHandle INIT_CRYPTO =
            link("OPENSSL_init_crypto", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));
    static final MethodHandle AES_128_GCM = link("EVP_aes_128_gcm", FunctionDescriptor.of(JAVA_LONG));
    static final MethodHandle CONTEXT_NEW = link("EVP_CIPHER_CTX_new", FunctionDescriptor.of(JAVA_LONG));
    static final MethodHandle CONTEXT_FREE = link("EVP_CIPHER_CTX_free", FunctionDescriptor.ofVoid(JAVA_LONG));
    static final MethodHandle CONTEXT_CTRL =
            link("EVP_CIPHER_CTX_ctrl", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT, ADDRESS));
    static final MethodHandle CIPHER_INIT = link(
            "EVP_CipherInit_ex",
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS, JAVA_INT));
    static final MethodHandle CIPHER_UPDATE =
            link("EVP_CipherUpdate", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, ADDRESS, ADDRESS, JAVA_INT));
    static final MethodHandle CIPHER_FINAL =
            link("EVP_CipherFinal_ex", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, ADDRESS));

    private Libcrypto() {}

    private static SymbolLookup openLibrary() {
        if (ADDRESS.byteSize() == Long.BYTES) {
            for (String name : LIBRARY_NAMES) {
                try {
                    return SymbolLookup.libraryLookup(name, Arena.global());
                } catch (IllegalArgumentException _) {
                    // This version is not installed.
                }
            }
        }
        throw new UnsatisfiedLinkError("This system has no 64-bit library among " + LIBRARY_NAMES);
    }

    static MethodHandle link(String function, FunctionDescriptor signature) {
        return Linker.nativeLinker()
                .downcallHandle(LIBRARY.findOrThrow(function), signature, Linker.Option.critical(true));
    }
}

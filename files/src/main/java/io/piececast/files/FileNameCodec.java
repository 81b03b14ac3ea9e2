package io.piececast.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataOutput;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Converts file names to and from their bytes on disk, stored as one byte per {@code char}. {@link Path#toString} loses
 * bytes that the locale cannot decode, so non-ASCII names are converted through the path's percent-encoded URI.
 */
final class FileNameCodec {
    private static final HexFormat ESCAPES = HexFormat.of().withPrefix("%");

    private FileNameCodec() {}

    /** Returns the bytes of a path of one name. */
    static String encode(Path name) {
        // The names in a link's target can end in slashes.
        String text = name.toString().replace("/", "");
        if (isAscii(text)) {
            return text;
        }
        if (name.getFileSystem() != FileSystems.getDefault()) {
            return encodeUtf8(text);
        }
        String[] parts = name.toUri().getRawPath().replaceFirst("/+$", "").split("/", -1);
        String escaped = encodeUtf8(parts[parts.length - 1]);
        StringBuilder bytes = new StringBuilder();
        for (int i = 0; i < escaped.length(); i += escaped.charAt(i) == '%' ? 3 : 1) {
            bytes.append(
                    escaped.charAt(i) == '%'
                            ? (char) HexFormat.fromHexDigits(escaped, i + 1, i + 3)
                            : escaped.charAt(i));
        }
        return bytes.toString();
    }

    /**
     * Returns a relative path of exactly one name.
     *
     * @throws IOException if these bytes would mean anything else on this system
     */
    static Path decode(String bytes) throws IOException {
        try {
            if (!bytes.isEmpty() && !bytes.equals(".") && !bytes.equals("..") && bytes.indexOf('/') < 0) {
                boolean ascii = isAscii(bytes);
                Path path = ascii
                        ? Path.of(bytes)
                        : Path.of(URI.create("file:///" + ESCAPES.formatHex(bytes.getBytes(ISO_8859_1))));
                if (path.getNameCount() == 1
                        && (!ascii || path.getName(0).toString().equals(bytes))) {
                    return path.getName(0);
                }
            }
        } catch (IllegalArgumentException e) {
            throw createInvalidNameException(bytes, e);
        }
        throw createInvalidNameException(bytes, null);
    }

    /** Returns the child of {@code parent} that has this name, and throws as {@link #decode} does. */
    static Path resolve(Path parent, String bytes) throws IOException {
        return parent.getFileSystem() == FileSystems.getDefault()
                ? parent.resolve(decode(bytes))
                : parent.resolve(new String(bytes.getBytes(ISO_8859_1), UTF_8));
    }

    static void write(String bytes, DataOutput out) throws IOException {
        out.writeShort(bytes.length());
        out.write(bytes.getBytes(ISO_8859_1));
    }

    static String read(ByteBuffer in) {
        byte[] bytes = new byte[in.getChar()];
        in.get(bytes);
        return new String(bytes, ISO_8859_1);
    }

    private static IOException createInvalidNameException(String bytes, @Nullable Exception cause) {
        String printable = new String(bytes.getBytes(ISO_8859_1), UTF_8).replaceAll("\\p{Cc}", "?");
        return new IOException("'" + printable + "' is not a valid file name on this system", cause);
    }

    private static String encodeUtf8(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0x7F) {
                return false;
            }
        }
        return true;
    }
}

package io.piececast.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A string as UTF-8. One with an unpaired surrogate, which UTF-8 would turn into a question mark, is UTF-16. */
final class StringType extends DataType<String> {
    static final StringType INSTANCE = new StringType();

    /** Precedes big-endian UTF-16, and never occurs in UTF-8. */
    private static final byte UTF_16_MARKER = (byte) 0xff;

    private StringType() {
        super(String.class, FieldEncoding.VARIABLE);
    }

    @Override
    void write(String value, ByteSink out) {
        if (out.isForEntries) {
            // The JDK's intrinsics are fast in a new JVM too, and a loop over the chars is not.
            byte[] utf8 = value.getBytes(UTF_8);
            if (!Segments.containsByte(utf8, (byte) '?')) {
                out.putBytes(utf8);
                return;
            }
        }
        writeChars(value, out);
    }

    /** Allocates nothing, which no encoder of the JDK offers for a string. */
    private static void writeChars(String value, ByteSink out) {
        int length = value.length();
        int start = out.reserve(length);
        byte[] bytes = out.bytes;
        int allBits = 0;
        for (int i = 0; i < length; i++) {
            char c = value.charAt(i);
            allBits |= c;
            bytes[start + i] = (byte) c;
        }
        if (allBits >= 0x80) {
            out.length = start;
            writeNonAscii(value, out);
        }
    }

    @Override
    byte[] encode(String value) {
        for (int i = 0; i < value.length(); i++) {
            if (Character.isSurrogate(value.charAt(i))) {
                return super.encode(value);
            }
        }
        return value.getBytes(UTF_8);
    }

    @Override
    String read(MemorySegment source, long offset, int length) {
        byte[] bytes = Segments.copyToArray(source, offset, length);
        return length > 0 && bytes[0] == UTF_16_MARKER
                ? ByteBuffer.wrap(bytes, 1, length - 1).asCharBuffer().toString()
                : new String(bytes, UTF_8);
    }

    @Override
    TypeDescriptor describe() {
        return TypeDescriptor.of(TypeDescriptor.Kind.SCALAR, "String");
    }

    private static void writeNonAscii(String value, ByteSink out) {
        int start = out.length;
        for (int i = 0; i < value.length(); ) {
            int codePoint = value.codePointAt(i);
            i += Character.charCount(codePoint);
            if (codePoint < 0x80) {
                out.putByte(codePoint);
            } else if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                out.length = start;
                writeUtf16(value, out);
                return;
            } else {
                int continuationCount = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
                out.putByte((0xff80 >> continuationCount) | (codePoint >> (6 * continuationCount)));
                for (int shift = 6 * (continuationCount - 1); shift >= 0; shift -= 6) {
                    out.putByte(0x80 | ((codePoint >> shift) & 0x3f));
                }
            }
        }
    }

    private static void writeUtf16(String value, ByteSink out) {
        out.putByte(UTF_16_MARKER);
        for (int i = 0; i < value.length(); i++) {
            out.putShort(Character.reverseBytes(value.charAt(i)));
        }
    }
}

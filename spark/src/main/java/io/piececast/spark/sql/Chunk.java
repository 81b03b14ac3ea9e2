package io.piececast.spark.sql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * A reusable buffer of records, which a task fills and the driver reads. A record is the key's length (-1 for a null
 * key), the row's size, the key, the row and its {@link RowSuffix}. It is sent as its length and then the records,
 * compressed with the job's codec. Not thread-safe.
 */
final class Chunk {
    static final int NULL_KEY = -1;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    byte[] bytes = new byte[1024];

    // The record that next() moved to.
    int keyOffset;
    int keyLength;
    int rowOffset;
    int rowSize;

    private final CompressionCodec codec =
            CompressionCodec$.MODULE$.createCodec(SparkEnv.get().conf());
    private int length;
    private int position;

    int getLength() {
        return length;
    }

    void add(byte[] key, int offset, int newKeyLength, UnsafeRow row) {
        int size = row.getSizeInBytes();
        int storedKeyLength = Math.max(0, newKeyLength);
        int end = Math.toIntExact((long) length + HEADER_BYTES + storedKeyLength + size + RowSuffix.getLength(size));
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
        }
        INT.set(bytes, length, newKeyLength);
        INT.set(bytes, length + Integer.BYTES, size);
        System.arraycopy(key, offset, bytes, length + HEADER_BYTES, storedKeyLength);
        int rowStart = length + HEADER_BYTES + storedKeyLength;
        row.writeToMemory(bytes, (long) Platform.BYTE_ARRAY_OFFSET + rowStart);
        RowSuffix.write(bytes, rowStart + size, size);
        length = end;
    }

    /** Returns {@code header} followed by the records as they are sent, and empties this chunk. */
    byte[] drain(byte[] header) throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream(header.length + length / 2);
        message.write(header);
        new DataOutputStream(message).writeInt(length);
        if (length > 0) {
            try (OutputStream out = codec.compressedOutputStream(message)) {
                out.write(bytes, 0, length);
            }
        }
        length = 0;
        return message.toByteArray();
    }

    /** Replaces the records with those that {@link #drain} wrote after its header, and closes {@code source}. */
    void load(InputStream source) throws IOException {
        try (source) {
            length = new DataInputStream(source).readInt();
            position = 0;
            if (length > bytes.length) {
                bytes = new byte[length + (length >> 4)];
            }
            if (length > 0) {
                try (DataInputStream in = new DataInputStream(codec.compressedInputStream(source))) {
                    in.readFully(bytes, 0, length);
                }
            }
        }
    }

    /** Moves to the next record, and returns false if there is none. */
    boolean next() {
        if (position == length) {
            return false;
        }
        keyLength = (int) INT.get(bytes, position);
        rowSize = (int) INT.get(bytes, position + Integer.BYTES);
        keyOffset = position + HEADER_BYTES;
        rowOffset = keyOffset + Math.max(0, keyLength);
        position = rowOffset + rowSize + RowSuffix.getLength(rowSize);
        return true;
    }

    /** Returns the current record's key, which is a {@link KeyEncoding#LONG}. */
    long getLongKey() {
        return Platform.getLong(bytes, (long) Platform.BYTE_ARRAY_OFFSET + keyOffset);
    }
}

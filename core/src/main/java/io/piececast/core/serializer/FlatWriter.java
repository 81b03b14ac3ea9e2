package io.piececast.core.serializer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.piececast.core.format.BulkOutput;
import io.piececast.core.format.PrimitiveArrayType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;

/**
 * Writes a flat value: a {@linkplain LeafTypes leaf}, or a {@linkplain ContainerType container} of leaves and
 * {@linkplain RowWriter rows}. With no graph to traverse and no serialization method to call, that takes a fraction of
 * the JDK's time. {@link FlatReader} returns the same copy as the JDK, shared elements included.
 */
final class FlatWriter {
    /** The first byte, which is also the version. */
    static final int FORMAT_MARKER = 1;

    private final BulkOutput out;
    private final IdentityHashMap<Object, Integer> handles = new IdentityHashMap<>();

    private FlatWriter(BulkOutput out) {
        this.out = out;
    }

    /** Returns false, having written nothing, if the value is not flat. */
    static boolean tryWrite(Object root, OutputStream stream) throws IOException {
        try {
            return write(root, stream);
        } catch (IllegalAccessException e) {
            throw new IOException("The fields of an open class cannot be read", e);
        }
    }

    private static boolean write(Object root, OutputStream stream) throws IOException, IllegalAccessException {
        ContainerType container = ContainerType.of(root).orElse(null);
        ElementScan elements = container == null ? null : ElementScan.of(root).orElse(null);
        if (container == null || elements == null || !container.hasDefaultSettings(root)) {
            return false;
        }
        int size = elements.size;
        BulkOutput out = new BulkOutput(stream, 1024L * size);
        FlatWriter writer = new FlatWriter(out);
        stream.write(FORMAT_MARKER);
        out.writeVarInt(ContainerType.ALL.indexOf(container));
        if (container == ContainerType.ARRAY) {
            writer.writeString(root.getClass().getName());
        }
        out.writeVarInt(size);
        for (ElementScan.Page page : elements.pages) {
            writer.writePage(page, elements);
        }
        out.flush();
        return true;
    }

    private void writePage(ElementScan.Page page, ElementScan elements) throws IOException, IllegalAccessException {
        // In a separate loop these cache misses overlap. Calling isEmpty() prefetches a string's content.
        boolean[] mayRepeat = new boolean[page.objects().length];
        for (int i = 0; i < mayRepeat.length; i++) {
            Object element = page.objects()[i];
            mayRepeat[i] = elements.mayRepeat(page.hashes()[i]);
            mayRepeat[i] |= element instanceof String text ? text.isEmpty() : element instanceof Enum;
        }
        for (int i = 0; i < mayRepeat.length; i++) {
            Object element = page.objects()[i];
            if (element == null) {
                out.writeVarInt(LeafTypes.NULL);
                continue;
            }
            RowWriter row = elements.rows.findWriter(element);
            if (mayRepeat[i] && tryWriteBackReference(element)) {
                i += row == null ? 0 : row.getReferenceCount();
            } else if (row == null) {
                writeLeaf(element);
            } else {
                writeTag(LeafTypes.ROW);
                row.write(element, out);
            }
        }
    }

    private boolean tryWriteBackReference(Object element) throws IOException {
        Integer handle = handles.get(element);
        if (handle == null) {
            handles.put(element, handles.size());
            out.writeVarInt(LeafTypes.NEW_HANDLE);
            return false;
        }
        out.writeVarInt(LeafTypes.BACK_REFERENCE);
        out.writeVarInt(handle);
        return true;
    }

    // The types are not sealed, and a pattern switch would generate a class during a JVM's first broadcast.
    @SuppressWarnings("IfChainToSwitch")
    private void writeLeaf(Object value) throws IOException {
        if (value instanceof String text) {
            writeString(text);
        } else if (value instanceof Long number) {
            writeTag(LeafTypes.LONG).putLong(number);
        } else if (value instanceof Integer number) {
            writeTag(LeafTypes.INTEGER).putInt(number);
        } else if (value instanceof Double number) {
            writeTag(LeafTypes.DOUBLE).putDouble(number);
        } else if (value instanceof Float number) {
            writeTag(LeafTypes.FLOAT).putFloat(number);
        } else if (value instanceof Short number) {
            writeTag(LeafTypes.SHORT).putShort(number);
        } else if (value instanceof Byte number) {
            writeTag(LeafTypes.BYTE).put(number);
        } else if (value instanceof Character character) {
            writeTag(LeafTypes.CHARACTER).putChar(character);
        } else if (value instanceof Boolean flag) {
            writeTag(LeafTypes.BOOLEAN).put((byte) (flag ? 1 : 0));
        } else if (value instanceof Enum) {
            writeTag(LeafTypes.ENUM);
            out.writeLengthPrefixed(JavaSerializer.toJdkBytes(value));
        } else {
            PrimitiveArrayType type = requireNonNull(PrimitiveArrayType.of(value));
            writeTag(LeafTypes.FIRST_ARRAY + PrimitiveArrayType.ALL.indexOf(type));
            type.write(value, out);
        }
    }

    private void writeString(String text) throws IOException {
        if (isWellFormed(text)) {
            writeTag(LeafTypes.STRING);
            out.writeLengthPrefixed(text.getBytes(UTF_8));
        } else {
            writeTag(LeafTypes.UTF16_STRING);
            PrimitiveArrayType.CHARS.write(text.toCharArray(), out);
        }
    }

    private ByteBuffer writeTag(int tag) throws IOException {
        return out.reserveBytes(1 + Long.BYTES).put((byte) tag);
    }

    private static boolean isWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return false;
            }
        }
        return true;
    }
}

package io.piececast.table;

import io.piececast.spi.FormatContext;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Precedes an image, in a stream and in a table's files. It can be read without the user's classes. */
record TableHeader(Content content, EncodedType key, EncodedType value, ImageLayout image) {
    private static final int VERSION = 2;

    /** What the image is. The header has the ordinal. */
    enum Content {
        TABLE,
        MULTI_TABLE,
        /** A user's {@link TableChanges}. */
        CHANGES,
        /** A {@link TableDelta} that changes some entries. */
        DELTA,
        /** A {@link TableDelta} that replaces all entries. */
        REPLACEMENT
    }

    /** A {@link StoredType} whose definitions are still serialized. */
    record EncodedType(TypeDescriptor descriptor, List<byte[]> definitions) {
        static EncodedType encode(StoredType type, FormatContext context) throws IOException {
            List<byte[]> definitions = new ArrayList<>();
            for (Object definition : type.definitions()) {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                context.writeObject(StoredType.wrapDefinition(definition), bytes);
                definitions.add(bytes.toByteArray());
            }
            return new EncodedType(type.descriptor(), definitions);
        }

        static EncodedType read(DataInputStream in) throws IOException {
            TypeDescriptor descriptor = TypeDescriptor.read(in);
            List<byte[]> definitions = new ArrayList<>();
            for (int i = in.readUnsignedShort(); i > 0; i--) {
                definitions.add(in.readNBytes(Math.max(0, in.readInt())));
            }
            return new EncodedType(descriptor, definitions);
        }

        void write(DataOutputStream out) throws IOException {
            descriptor.write(out);
            out.writeShort(definitions.size());
            for (byte[] definition : definitions) {
                out.writeInt(definition.length);
                out.write(definition);
            }
        }

        StoredType decode(FormatContext context) throws IOException, ClassNotFoundException {
            List<Object> decoded = new ArrayList<>();
            for (byte[] definition : definitions) {
                decoded.add(StoredType.unwrapDefinition(context.readObject(new ByteArrayInputStream(definition))));
            }
            return new StoredType(descriptor, decoded);
        }
    }

    static TableHeader of(Content content, Schema<?, ?> schema, ImageLayout image, FormatContext context)
            throws IOException {
        return new TableHeader(
                content,
                EncodedType.encode(schema.storedKey(), context),
                EncodedType.encode(schema.storedValue(), context),
                image);
    }

    /** Returns the header of a compacted base, whose readers know its types already. */
    static TableHeader withoutTypes(ImageLayout image) {
        EncodedType unknown = new EncodedType(TypeDescriptor.UNKNOWN, List.of());
        return new TableHeader(Content.TABLE, unknown, unknown, image);
    }

    static TableHeader read(InputStream source) throws IOException {
        TableHeader header = HeaderFrame.read(source, VERSION, VERSION, (in, _) -> {
            int ordinal = in.readUnsignedByte();
            if (ordinal >= Content.values().length) {
                throw CorruptionErrors.of("its header has the unknown content " + ordinal);
            }
            return new TableHeader(
                    Content.values()[ordinal], EncodedType.read(in), EncodedType.read(in), ImageLayout.read(in));
        });
        header.image.validate();
        return header;
    }

    @SuppressWarnings("EnumOrdinal") // The version fixes the order.
    void write(OutputStream target) throws IOException {
        HeaderFrame.write(target, VERSION, out -> {
            out.writeByte(content.ordinal());
            key.write(out);
            value.write(out);
            image.write(out);
        });
    }

    Schema<Object, Object> readSchema(FormatContext context) throws IOException, ClassNotFoundException {
        Schema<Object, Object> schema = Schema.ofReceived(key.decode(context), value.decode(context));
        boolean hasRemovals = content == Content.CHANGES || content == Content.DELTA;
        (hasRemovals ? schema.layout().ofChanges() : schema.layout()).checkDeclared(image.entry());
        return schema;
    }
}

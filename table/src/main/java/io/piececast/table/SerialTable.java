package io.piececast.table;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * A table inside another object. It streams, so its size is not bound by the heap. Users store this form, so it holds
 * the entries one after another and no image, whose layout and hash function may change.
 *
 * <p>Version 2 is a null, a header, the definitions of the key and the value, and the entries. Version 1 has the value's
 * definition in place of the null, and names its types as {@link TypeNameParser} reads them.
 */
final class SerialTable implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int FIRST_VERSION = 1;
    private static final int VERSION = 2;

    private record Header(
            int version, TypeDescriptor key, TypeDescriptor value, EntryLayout layout, long count, long size) {}

    private transient BroadcastTable<?, ?> table;

    SerialTable(BroadcastTable<?, ?> table) {
        this.table = table;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        out.writeObject(null);
        StoredType key = table.schema().storedKey();
        StoredType value = table.schema().storedValue();
        try (BroadcastTable.Pin pin = table.pin()) {
            LayeredEntries layers = pin.layers();
            HeaderFrame.write(out, VERSION, fields -> {
                key.descriptor().write(fields);
                value.descriptor().write(fields);
                layers.layout().write(fields);
                fields.writeLong(layers.count());
                fields.writeLong(layers.size());
            });
            writeDefinitions(key, out);
            writeDefinitions(value, out);
            EntryBuffer buffer = new EntryBuffer(layers.layout(), (block, length) -> out.write(block, 0, length));
            layers.addTo(buffer);
            buffer.flush();
        }
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        Object firstVersionDefinition = in.readObject();
        Header header = HeaderFrame.read(in, FIRST_VERSION, VERSION, SerialTable::readHeader);
        ImageLayout.checkEntrySizes(header.layout(), header.count(), header.size());
        Schema<?, ?> schema = header.version() == FIRST_VERSION
                ? Schema.ofReceived(
                        new StoredType(header.key(), List.of()),
                        new StoredType(
                                header.value(),
                                firstVersionDefinition == null ? List.of() : List.of(firstVersionDefinition)))
                : Schema.ofReceived(readDefinitions(header.key(), in), readDefinitions(header.value(), in));
        schema.layout().checkDeclared(header.layout());
        try (LayerBuilder layerBuilder = new LayerBuilder(header.layout(), StorageTarget.temporary())) {
            layerBuilder.copyEntries(in, header.count(), header.size());
            table = BroadcastTable.ofReceived(schema, LayeredEntries.of(layerBuilder.finish()));
        }
    }

    private Object readResolve() {
        return table;
    }

    private static Header readHeader(DataInputStream in, int version) throws IOException {
        boolean hasNames = version == FIRST_VERSION;
        TypeDescriptor key = hasNames ? TypeNameParser.parse(in.readUTF()) : TypeDescriptor.read(in);
        TypeDescriptor value = hasNames ? TypeNameParser.parse(in.readUTF()) : TypeDescriptor.read(in);
        EntryLayout layout = EntryLayout.read(in);
        if (hasNames) {
            in.skipNBytes(in.readInt());
        }
        return new Header(version, key, value, layout, in.readLong(), in.readLong());
    }

    private static void writeDefinitions(StoredType type, ObjectOutputStream out) throws IOException {
        out.writeShort(type.definitions().size());
        for (Object definition : type.definitions()) {
            out.writeObject(StoredType.wrapDefinition(definition));
        }
    }

    private static StoredType readDefinitions(TypeDescriptor descriptor, ObjectInputStream in)
            throws IOException, ClassNotFoundException {
        List<Object> definitions = new ArrayList<>();
        for (int i = in.readUnsignedShort(); i > 0; i--) {
            definitions.add(StoredType.unwrapDefinition(in.readObject()));
        }
        return new StoredType(descriptor, definitions);
    }
}

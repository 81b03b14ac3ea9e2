package io.piececast.table;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.FormatContext;
import io.piececast.spi.ValueFormat;
import io.piececast.table.TableHeader.Content;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Sends a user's {@link TableChanges}, and the {@link TableDelta} between two versions of a table. */
final class ChangesFormat implements ValueFormat {
    @Override
    public boolean accepts(@Nullable Object value) {
        return value instanceof TableChanges || value instanceof TableDelta;
    }

    @Override
    public int priority() {
        return -1;
    }

    @Override
    public void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException {
        TableDelta delta =
                value instanceof TableChanges<?, ?> changes ? encode(changes) : (TableDelta) requireNonNull(value);
        Content content = value instanceof TableChanges
                ? Content.CHANGES
                : delta.replacesAll() ? Content.REPLACEMENT : Content.DELTA;
        TableHeader.of(content, delta.schema(), delta.entries().layout, context).write(out);
        delta.entries().writeTo(out);
    }

    @Override
    public Object read(InputStream in, FormatContext context) throws IOException, ClassNotFoundException {
        TableHeader header = TableHeader.read(in);
        Schema<?, ?> schema = header.readSchema(context);
        if (header.content() == Content.CHANGES) {
            return TableChanges.decode(
                    schema, Layer.read(in, header.image(), StorageTarget.HEAP).cursor());
        }
        Layer entries = Layer.read(
                in, header.image(), StorageTarget.ofChanges(header.image().size()));
        return new TableDelta(schema, entries, header.content() == Content.REPLACEMENT);
    }

    private static <K, V> TableDelta encode(TableChanges<K, V> changes) throws IOException {
        return changes.encode(changes.schema());
    }
}

package io.piececast.table;

import io.piececast.StoreFullException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The state of a public builder: its schema, its storage, and whether it is open. Not thread-safe. */
final class EntryWriter<K, V> implements AutoCloseable {
    private final Schema<K, V> schema;
    private LayerBuilder layerBuilder;
    private @Nullable EntryBuffer buffer;

    EntryWriter(Schema<K, V> schema) {
        this.schema = schema;
        this.layerBuilder = new LayerBuilder(schema.layout(), StorageTarget.temporary());
        this.buffer = layerBuilder.newBuffer();
    }

    void setDirectory(Path directory) {
        if (requireOpen().count() > 0) {
            throw new IllegalStateException("Call directory() before the first put().");
        }
        if (!Files.isDirectory(directory)) {
            throw new IllegalArgumentException(directory + " is not a directory. Create it first.");
        }
        close();
        layerBuilder = new LayerBuilder(schema.layout(), StorageTarget.temporary(directory));
        buffer = layerBuilder.newBuffer();
    }

    void add(K key, V value) {
        try {
            schema.add(requireOpen(), key, value);
        } catch (IOException e) {
            close();
            throw LayerBuilder.newWriteException(e);
        } catch (StoreFullException e) {
            close();
            throw e;
        }
    }

    /** Returns the table and closes this writer. The values of equal keys are concatenated, or else rejected. */
    BroadcastTable<K, V> build(boolean groupsRows) {
        requireOpen();
        try {
            Layer layer = groupsRows
                    ? layerBuilder.finishGrouped(schema::newTooManyRowsException)
                    : layerBuilder.finishWithDuplicateCheck(schema::newDuplicateKeyException);
            return BroadcastTable.ofBuilt(schema, LayeredEntries.of(layer));
        } catch (IOException e) {
            throw LayerBuilder.newWriteException(e);
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        buffer = null;
        try {
            layerBuilder.close();
        } catch (IOException e) {
            throw LayerBuilder.newWriteException(e);
        }
    }

    MemorySegment allocateScratch(long size) throws IOException {
        requireOpen();
        return layerBuilder.allocateScratch(size);
    }

    EntryBuffer requireOpen() {
        if (buffer == null) {
            throw new IllegalStateException("This builder has built its table, or is closed. Start a new one.");
        }
        return buffer;
    }
}

package io.piececast.benchmarks.sweep;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.benchmarks.Payload;
import java.nio.file.Path;

/** Files sent with {@code broadcastFile}. A separate class, since Spark's JVMs cannot load it. */
record FilesPayload(FileContentsPayload files) implements Payload {
    @Override
    public Object build() {
        return files.build();
    }

    @Override
    public Broadcast<?> publish(BroadcastManager manager, Object value) {
        return manager.broadcastFile((Path) value);
    }

    @Override
    public long probe(Object value) {
        return files.probe(value);
    }

    @Override
    public long checksum(Object value) {
        return files.checksum(value);
    }
}

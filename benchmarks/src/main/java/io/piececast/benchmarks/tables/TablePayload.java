package io.piececast.benchmarks.tables;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.benchmarks.Payload;
import io.piececast.table.BroadcastTable;
import java.util.Map;

/** A map that is copied into a table in the timed section. */
public record TablePayload(Payload map) implements Payload {
    @Override
    public Object build() {
        return map.build();
    }

    @Override
    public Object convert(Object built) {
        return BroadcastTable.copyOf((Map<?, ?>) built);
    }

    @Override
    public Broadcast<?> publish(BroadcastManager manager, Object value) {
        Broadcast<?> broadcast = manager.broadcast(value);
        ((BroadcastTable<?, ?>) value).release();
        return broadcast;
    }

    @Override
    public long probe(Object value) {
        return map.probe(value);
    }

    @Override
    public long checksum(Object value) {
        return map.checksum(value);
    }
}

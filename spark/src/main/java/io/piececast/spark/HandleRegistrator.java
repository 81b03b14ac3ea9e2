package io.piececast.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.piececast.Broadcast;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastMultiTable;
import io.piececast.table.BroadcastTable;
import java.util.List;
import org.apache.spark.serializer.KryoRegistrator;

/** Registers Piececast's handles and tables with Kryo. The plugin adds it when Kryo is the job's serializer. */
public final class HandleRegistrator implements KryoRegistrator {
    /** Far above Kryo's sequential ids, which must not shift because stored data may refer to them. */
    private static final int FIRST_ID = 0x0ECA5700;

    /** Called by Spark. */
    public HandleRegistrator() {}

    @Override
    public void registerClasses(Kryo kryo) {
        int id = FIRST_ID;
        for (Class<?> type :
                List.of(PiececastBroadcast.class, Broadcast.class, FeedReader.class, BroadcastTable.class)) {
            kryo.register(type, new JavaSerializer(), id++);
            kryo.register(type.arrayType(), id++);
        }
        if (kryo.isRegistrationRequired()) {
            // SparkCluster sends its partitions as Object[].
            kryo.register(Object[].class, id);
        }
        kryo.register(BroadcastMultiTable.class, new JavaSerializer(), id + 1);
        kryo.register(BroadcastMultiTable[].class, id + 2);
    }
}

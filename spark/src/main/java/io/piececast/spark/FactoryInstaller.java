package io.piececast.spark;

import static io.piececast.spark.SparkInternals.getAccessibleField;
import static io.piececast.spark.SparkInternals.requireConcrete;
import static io.piececast.spark.SparkInternals.requireMethod;

import java.lang.reflect.Field;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.BroadcastFactory;
import org.apache.spark.broadcast.BroadcastManager;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerMaster;
import org.apache.spark.storage.StorageLevel;
import scala.Option;
import scala.reflect.ClassTag;

/** Puts the plugin's broadcast factory in place of Spark's, on the driver. */
final class FactoryInstaller {
    private static final String REGISTRATORS = "spark.kryo.registrator";

    private FactoryInstaller() {}

    /** If this throws, Spark's own factory is still in place. */
    static void install(SparkContext context, SparkBroadcastService service) throws ReflectiveOperationException {
        if (context.env().serializer() instanceof KryoSerializer kryo) {
            addKryoRegistrator(kryo, context.conf());
        }
        requireKnownInternals();
        BroadcastManager broadcasts = context.env().broadcastManager();
        Field factory = getAccessibleField(BroadcastManager.class, "broadcastFactory", BroadcastFactory.class);
        factory.set(broadcasts, new RoutingFactory((BroadcastFactory) factory.get(broadcasts), service));
    }

    /** Executors read the setting. The driver's serializer has read it already, before any plugin started. */
    private static void addKryoRegistrator(KryoSerializer kryo, SparkConf conf) throws ReflectiveOperationException {
        Field registrators = getAccessibleField(KryoSerializer.class, "userRegistrators");
        String configured = conf.get(REGISTRATORS, "");
        if (!configured.contains(HandleRegistrator.class.getName())) {
            conf.set(REGISTRATORS, (configured.isBlank() ? "" : configured + ",") + HandleRegistrator.class.getName());
            registrators.set(kryo, registrators.get(new KryoSerializer(conf)));
        }
    }

    /** Detects an incompatible Spark at startup, when falling back to the stock factory is still possible. */
    private static void requireKnownInternals() throws ReflectiveOperationException {
        requireMethod(
                BlockManager.class,
                "putSingle",
                BlockId.class,
                Object.class,
                StorageLevel.class,
                boolean.class,
                ClassTag.class);
        requireMethod(BlockManager.class, "getLocalValues", BlockId.class);
        requireMethod(BlockManager.class, "getStatus", BlockId.class);
        requireMethod(BlockManager.class, "releaseLock", BlockId.class, Option.class);
        requireMethod(BlockManager.class, "removeBroadcast", long.class, boolean.class);
        requireMethod(BlockManagerMaster.class, "removeBroadcast", long.class, boolean.class, boolean.class);
        requireConcrete(RoutingFactory.class);
        requireConcrete(PiececastBroadcast.class);
    }
}

package io.piececast.spark.sql;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.package$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode;
import org.apache.spark.unsafe.Platform;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/**
 * Decides once whether this Spark has the internals that mapped relations rely on, and warns if not. A signature does
 * not show what a method means, so only the minor versions whose joins were compared with ours qualify.
 */
final class SqlInternals {
    private static final List<String> VERSION_PREFIXES = List.of("4.2.", "4.3.");

    private static final Set<String> RELATION_METHODS = Set.of(
            "asReadOnlyCopy",
            "close",
            "estimatedSize",
            "get",
            "getValue",
            "getValueWithKeyIndex",
            "getWithKeyIndex",
            "keyIsUnique",
            "keys",
            "maxNumKeysIndex",
            "valuesWithKeyIndex");

    private static final boolean KNOWN = checkAndWarn(package$.MODULE$.SPARK_VERSION());

    private SqlInternals() {}

    static boolean areKnown() {
        return KNOWN;
    }

    static Optional<String> findProblem(String version) {
        if (VERSION_PREFIXES.stream().noneMatch(version::startsWith)) {
            return Optional.of("only 4.2 and 4.3 are supported");
        }
        try {
            if (!Platform.unaligned() || ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
                return Optional.of("the processor is big-endian, or needs aligned access");
            }
            requireKnownSignatures();
            return Optional.empty();
        } catch (ReflectiveOperationException | LinkageError e) {
            return Optional.of(e.toString());
        }
    }

    private static boolean checkAndWarn(String version) {
        Optional<String> problem = findProblem(version);
        problem.ifPresent(reason -> SqlLog.warn("Piececast cannot map join relations on Spark " + version
                + ", so SQL joins use Spark's own relations: " + reason));
        return problem.isEmpty();
    }

    private static void requireKnownSignatures() throws ReflectiveOperationException {
        var _ = SparkPlan.class.getMethod("executeCollectIterator");
        var _ = HashedRelationBroadcastMode.class.getMethod("transform", Iterator.class, Option.class);
        var _ = HashedRelationBroadcastMode.class.getConstructor(Seq.class, boolean.class);
        for (Method method : HashedRelation.class.getMethods()) {
            if (!Modifier.isStatic(method.getModifiers()) && !RELATION_METHODS.contains(method.getName())) {
                throw new NoSuchMethodException("Piececast's relations do not implement " + method);
            }
        }
        for (Class<?> type : List.of(
                MappedLongRelation.class, MappedRowRelation.class, PiececastBuildExec.class, ChunkReceiver.class)) {
            for (Method method : type.getMethods()) {
                if (Modifier.isAbstract(method.getModifiers())) {
                    throw new NoSuchMethodException(type.getName() + " does not implement " + method);
                }
            }
        }
    }
}

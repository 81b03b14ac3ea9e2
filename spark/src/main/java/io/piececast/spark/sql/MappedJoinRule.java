package io.piececast.spark.sql;

import io.piececast.BroadcastManager;
import io.piececast.config.ConfigKey;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/**
 * Gives each hash join's broadcast exchange a {@link PiececastBuildExec} as its child and a {@link MappedRelationMode}.
 * The exchange stays Spark's own, and so do its timeout, cancellation, limits, metrics and reuse.
 */
final class MappedJoinRule extends Rule<SparkPlan> {
    /** The estimate of a scan is the size of its compressed files, which its rows exceed by up to about this factor. */
    private static final int MAX_EXPANSION = 16;

    @Override
    public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(SparkPlan node) {
                return node instanceof BroadcastExchangeExec exchange && shouldMap(exchange);
            }

            @Override
            public SparkPlan apply(SparkPlan node) {
                BroadcastExchangeExec exchange = (BroadcastExchangeExec) node;
                MappedRelationMode mode =
                        new MappedRelationMode((HashedRelationBroadcastMode) exchange.mode(), getMinSize(exchange));
                return new BroadcastExchangeExec(mode, new PiececastBuildExec(mode, exchange.child()));
            }
        });
    }

    private static boolean shouldMap(BroadcastExchangeExec exchange) {
        return exchange.getClass() == BroadcastExchangeExec.class
                && exchange.mode().getClass() == HashedRelationBroadcastMode.class
                && findSetting(exchange, SqlSettings.ENABLED)
                        .orElse(!exchange.sparkContext().isLocal())
                // Without files each executor would hold a copy off the heap, which Spark does not account for.
                && BroadcastManager.allowsPlaintextOnDisk()
                && mayReach(exchange.child(), getMinSize(exchange))
                && CollectionConverters.asJava(((HashedRelationBroadcastMode) exchange.mode()).key()).stream()
                        .allMatch(MappedJoinRule::isEqualInTasks);
    }

    /** Stock Spark evaluates the build side's keys on the driver. */
    private static boolean isEqualInTasks(Expression key) {
        return key.deterministic()
                && !key.exists(part -> part instanceof PlanExpression || part instanceof UserDefinedExpression);
    }

    private static boolean mayReach(SparkPlan buildSide, long minSize) {
        Option<LogicalPlan> logicalPlan = buildSide.logicalLink();
        try {
            return logicalPlan.isEmpty()
                    || logicalPlan.get().stats().sizeInBytes().doubleValue() * MAX_EXPANSION >= (double) minSize;
        } catch (UnsupportedOperationException _) {
            // A leaf need not have statistics if a hint chose the join.
            return true;
        }
    }

    private static long getMinSize(SparkPlan plan) {
        return findSetting(plan, SqlSettings.MIN_SIZE)
                .or(SqlSettings.MIN_SIZE::getDefaultValue)
                .orElseThrow();
    }

    private static <T> Optional<T> findSetting(SparkPlan plan, ConfigKey<T> key) {
        return Optional.ofNullable(plan.conf().getConfString("spark." + key.name(), null))
                .map(key::parse);
    }
}

package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spark.sql.RelationBroadcast;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import scala.jdk.javaapi.CollectionConverters;

/** A query's rows in their order, and all nodes of its final plan. */
record SqlRun(List<Row> rows, List<SparkPlan> nodes) {
    static final String ENABLED = "spark.piececast.sql.enabled";
    static final String MIN_SIZE = "spark.piececast.sql.min.size";

    /** Returns a session of its own, in which even the smallest build side is mapped. */
    static SparkSession openSession(SparkSetup setup) {
        SparkSession session = setup.session().newSession();
        session.conf().set(ENABLED, true);
        session.conf().set(MIN_SIZE, 0);
        return session;
    }

    static SqlRun execute(SparkSession session, String query) {
        Dataset<Row> result = session.sql(query);
        List<Row> rows = result.collectAsList();
        List<SparkPlan> nodes = new ArrayList<>();
        visit(result.queryExecution().executedPlan(), nodes::add);
        return new SqlRun(rows, nodes);
    }

    /** Runs a query with Spark's relations and with mapped ones, requires equal rows, and returns the second run. */
    static SqlRun compareWithStock(SparkSession session, String query) {
        session.conf().set(ENABLED, false);
        SqlRun stock = execute(session, query);
        session.conf().set(ENABLED, true);
        SqlRun mapped = execute(session, query);
        assertThat(stock.countMappedRelations()).as(query).isZero();
        assertThat(mapped.rows).as(query).isEqualTo(stock.rows);
        return mapped;
    }

    <T> List<T> findNodes(Class<T> type) {
        return nodes.stream().filter(type::isInstance).map(type::cast).toList();
    }

    long countMappedRelations() {
        return findNodes(BroadcastExchangeExec.class).stream()
                .map(SparkPlan::executeBroadcast)
                .distinct()
                .filter(RelationBroadcast.class::isInstance)
                .count();
    }

    private static void visit(SparkPlan node, Consumer<SparkPlan> visitor) {
        visitor.accept(node);
        switch (node) {
            case AdaptiveSparkPlanExec adaptive -> visit(adaptive.executedPlan(), visitor);
            case QueryStageExec stage -> visit(stage.plan(), visitor);
            case ReusedExchangeExec reused -> visit(reused.child(), visitor);
            default -> CollectionConverters.asJava(node.children()).forEach(child -> visit(child, visitor));
        }
    }
}

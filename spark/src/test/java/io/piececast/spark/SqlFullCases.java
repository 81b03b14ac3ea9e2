package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.spark.sql.PiececastBuildExec;
import io.piececast.table.BroadcastTable;
import io.piececast.tasks.ClusterContract;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.TempLocalBlockId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

/** Mapped joins and tables of rows, in local mode. */
class SqlFullCases {
    private static final AtomicInteger BLOCKED_TASK_COUNT = new AtomicInteger();

    /** Its tasks block after they have sent some chunks. */
    private static final String BLOCKING_JOIN = "select /*+ broadcast(b) */ count(*) from range(10) p"
            + " join (select block(id) k from range(0, 200000, 1, 1)) b on p.id = k";

    private final SparkSession session = SqlRun.openSession(SparkSetup.LOCAL);

    /** Every join type with every type of first key. */
    static IntStream listSeeds() {
        return IntStream.range(RandomJoin.JOIN_TYPE_COUNT, RandomJoin.JOIN_TYPE_COUNT * RandomJoin.KEY_TYPES.size());
    }

    @ParameterizedTest(name = "{displayName} {0}")
    @MethodSource("listSeeds")
    void randomJoinEqualsStock(int seed) {
        SqlJoinCases.checkRandomJoin(seed);
    }

    @ParameterizedTest(name = "{displayName} {0}")
    @ValueSource(strings = {"id % 150000", "id % 150000 * 1000", "string(id % 150000)", "id"})
    void manyChunksAndPagesKeepTheOrderOfDuplicates(String key) {
        SqlRun run = SqlRun.compareWithStock(
                session,
                "select /*+ broadcast(b) */ n, crc32(pad) from (select " + key + " k from range(0, 400000, 997)) p join"
                        + " (select " + key + " k, id n, repeat('x', if(id = 997, 3000000, 9)) pad"
                        + " from range(0, 400000, 1, 3)) b using (k)");
        assertThat(run.countMappedRelations()).isOne();
        BroadcastExchangeExec exchange =
                run.findNodes(BroadcastExchangeExec.class).getFirst();
        assertThat(exchange.longMetric("numOutputRows").value()).isEqualTo(400_000);
        assertThat(exchange.longMetric("dataSize").value()).isGreaterThan(400_000 * 32);
        assertThat(List.of("collectTime", "buildTime", "broadcastTime"))
                .allMatch(name -> exchange.longMetric(name).value() > 0);
        assertThat(exchange.toJSON()).contains(PiececastBuildExec.class.getName());
        assertThat(countSpooledChunks()).isZero();
    }

    @ParameterizedTest(name = "{displayName} {0}")
    @ValueSource(booleans = {true, false})
    void emptyAndNullBuildSidesEqualStock(boolean isAdaptive) {
        session.conf().set("spark.sql.adaptive.enabled", isAdaptive);
        String probe = "(select nullif(id, 3) k from range(6)) p";
        for (String build : List.of(
                "select nullif(id, 1) k from range(3)",
                "select nullif(id, id) k from range(3)",
                "select id k from range(3) where id % 5 > 3")) {
            SqlRun.compareWithStock(session, "select * from " + probe + " where k not in (" + build + ")");
            SqlRun.compareWithStock(
                    session, "select /*+ broadcast(b) */ * from " + probe + " left join (" + build + ") b using (k)");
        }
        String notIn = "select * from " + probe + " where k not in (select id from range(2))";
        assertThat(SqlRun.compareWithStock(session, notIn).countMappedRelations())
                .isOne();
    }

    @Test
    void aScalarSubqueryWithTwoRowsFailsAsOnStock() {
        String query = "select (select id from range(4) b where b.id % MODULUS = p.id) from range(2) p";
        assertThat(SqlRun.compareWithStock(session, query.replace("MODULUS", "4"))
                        .countMappedRelations())
                .isOne();
        assertThatThrownBy(() -> SqlRun.execute(session, query.replace("MODULUS", "2")))
                .hasMessageContaining("SCALAR_SUBQUERY_TOO_MANY_ROWS");
    }

    @Test
    void smallBuildSidesAndUserDefinedKeysStayOnStock() {
        session.udf().register("same", (UDF1<Long, Long>) id -> id, DataTypes.LongType);
        String join = "select /*+ broadcast(b) */ * from range(9) p join ";
        assertThat(SqlRun.execute(session, join + "range(9) b on p.id = same(b.id)")
                        .findNodes(PiececastBuildExec.class))
                .isEmpty();

        session.conf().unset(SqlRun.MIN_SIZE);
        assertThat(SqlRun.execute(session, join + "range(9) b using (id)").findNodes(PiececastBuildExec.class))
                .isEmpty();
        SqlRun overestimated = SqlRun.compareWithStock(
                session, join + "(select * from range(1000000) where id % 99999 < 5) b using (id)");
        assertThat(overestimated.findNodes(PiececastBuildExec.class)).hasSize(1);
        assertThat(overestimated.countMappedRelations()).isZero();
    }

    @ParameterizedTest(name = "{displayName} {0}")
    @ValueSource(booleans = {true, false})
    void starSchemaQueriesEqualStock(boolean isAdaptive) {
        session.conf().set("spark.sql.adaptive.enabled", isAdaptive);
        StarSchema.createViews(session, Path.of("scratch", "star").toAbsolutePath());
        List<SqlRun> runs = StarSchema.QUERIES.stream()
                .map(query -> SqlRun.compareWithStock(session, query))
                .toList();
        assertThat(runs).allMatch(run -> !run.rows().isEmpty());
        // Without AQE, the exchange that pruning plans may be the one that is reused, and it is Spark's own.
        assertThat(isAdaptive ? runs : runs.subList(StarSchema.PRUNED_QUERY_COUNT, runs.size()))
                .allMatch(run -> run.countMappedRelations() > 0);
        for (SqlRun pruned : runs.subList(0, StarSchema.PRUNED_QUERY_COUNT)) {
            assertThat(pruned.findNodes(FileSourceScanExec.class))
                    .filteredOn(scan -> scan.metrics().contains("numPartitions"))
                    .singleElement()
                    .matches(scan -> scan.longMetric("numPartitions").value() < StarSchema.PARTITION_COUNT);
        }
        assertThat(runs.getLast().findNodes(ReusedExchangeExec.class)).isNotEmpty();
        assertThat(runs.getLast().countMappedRelations()).isOne();
    }

    @Test
    void aBuildSideOverSparksLimitFailsEarly() {
        session.conf().set("spark.sql.maxBroadcastTableSize", "3m");
        assertThatThrownBy(() -> SqlRun.execute(
                        session,
                        "select /*+ broadcast(b) */ * from range(9) p join range(0, 900000000000, 1, 2) b using (id)"))
                .hasMessageContaining("Cannot broadcast the table that is larger than 3.0 MiB");
        assertThat(countSpooledChunks()).isZero();
    }

    @Test
    void aTimeoutStopsTheBuildAndDeletesItsChunks() throws Exception {
        registerBlockingFunction();
        session.conf().set("spark.sql.adaptive.enabled", false);
        session.conf().set("spark.sql.broadcastTimeout", 2);
        assertThatThrownBy(() -> SqlRun.execute(session, BLOCKING_JOIN))
                .hasMessageContaining("Could not execute broadcast in 2 secs");
        ClusterContract.waitUntil(() -> BLOCKED_TASK_COUNT.get() == 0 && countSpooledChunks() == 0);
    }

    @Test
    void cancellationStopsTheBuildAndDeletesItsChunks() throws Exception {
        registerBlockingFunction();
        CompletableFuture<SqlRun> run =
                CompletableFuture.supplyAsync(() -> SqlRun.execute(session, BLOCKING_JOIN), Thread.ofPlatform()::start);
        ClusterContract.waitUntil(() -> BLOCKED_TASK_COUNT.get() > 0);
        assertThat(countSpooledChunks()).isPositive();
        session.sparkContext().cancelAllJobs();
        assertThatThrownBy(run::join).hasMessageContaining("cancelled");
        ClusterContract.waitUntil(() -> BLOCKED_TASK_COUNT.get() == 0 && countSpooledChunks() == 0);
    }

    @Test
    void aTableHoldsRowsOfEveryType() {
        Dataset<Row> rows = session.range(0, 30, 1, 2)
                .selectExpr(Stream.concat(RandomJoin.KEY_TYPES.stream(), RandomJoin.OTHER_TYPES.stream())
                        .map(type -> type.replace("#", "id"))
                        .toArray(String[]::new))
                .toDF(IntStream.range(0, RandomJoin.KEY_TYPES.size() + RandomJoin.OTHER_TYPES.size())
                        .mapToObj(index -> "c" + index)
                        .toArray(String[]::new));
        List<Row> expected = rows.collectAsList();
        for (int column = 0; column < RandomJoin.KEY_TYPES.size(); column++) {
            if (!RandomJoin.KEY_TYPES.get(column).startsWith("collate")) {
                BroadcastTable<Object, Row> table = SparkTables.fromDataFrame(rows, "c" + column);
                assertThat(table.keySet()).hasSize(expected.size()).allMatch(table::containsKey);
                for (Row row : expected) {
                    assertThat(table.get(row.get(column)))
                            .as("column %d", column)
                            .isEqualTo(row);
                }
            }
        }
    }

    @Test
    void aCompositeKeyIsARowAListOrATupleAndMatchesExactly() {
        session.conf().set("spark.sql.datetime.java8API.enabled", true);
        BroadcastTable<Object, Row> table = SparkTables.fromDataFrame(
                session.sql("select 7L id, 1.25 price, date '2024-02-29' day"), "ID", "price");
        BigDecimal price = new BigDecimal("1.250");
        assertThat(List.of(RowFactory.create(7L, price), List.of(7, price), new Tuple2<>(7L, price)))
                .allMatch(key -> table.get(key).getAs("day").equals(LocalDate.of(2024, 2, 29)));
        assertThat(List.of(
                        List.of(7L, new BigDecimal("1.251")),
                        List.of(7L, new BigDecimal("1e30")),
                        List.of("7", price),
                        RowFactory.create(7L, null),
                        List.of(7L),
                        7L))
                .noneMatch(table::containsKey);
    }

    @Test
    void badKeysAreRejectedByName() {
        Dataset<Row> rows = session.sql(
                "select id % 2 parity, nullif(id, 1) sparse, map(1, 1) m, collate('a', 'UTF8_LCASE') c from range(3)");
        assertThatThrownBy(() -> SparkTables.fromDataFrame(rows)).hasMessageContaining("keyColumns is empty");
        assertThatThrownBy(() -> SparkTables.fromDataFrame(rows, "x")).hasMessageContainingAll("`x`", "parity");
        assertThatThrownBy(() -> SparkTables.fromDataFrame(rows, "m")).hasMessageContaining("MAP<INT, INT>");
        assertThatThrownBy(() -> SparkTables.fromDataFrame(rows, "c")).hasMessageContaining("UTF8_LCASE");
        assertThatThrownBy(() -> SparkTables.fromDataFrame(rows, "sparse")).hasMessageContaining("1 rows have a null");
        assertThatThrownBy(() -> SparkTables.fromDataFrame(rows, "parity")).hasMessageContaining("0 was given twice");
        assertThat(SparkTables.fromDataFrame(rows.limit(0), "parity")).isEmpty();
    }

    private void registerBlockingFunction() {
        UDF1<Long, Long> block = id -> {
            if (id == 150_000) {
                BLOCKED_TASK_COUNT.incrementAndGet();
                while (!TaskContext.get().isInterrupted()) {
                    LockSupport.parkNanos(10_000_000);
                }
                BLOCKED_TASK_COUNT.decrementAndGet();
            }
            return id;
        };
        session.udf().register("block", block, DataTypes.LongType);
    }

    private static long countSpooledChunks() {
        return SparkEnv.get()
                .blockManager()
                .diskBlockManager()
                .getAllBlocks()
                .count(block -> block instanceof TempLocalBlockId);
    }
}

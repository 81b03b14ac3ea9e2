package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** Mapped joins and tables of rows on executors, with default settings. */
class SqlClusterCases {
    static final int ROW_COUNT = 150_000;
    static final Row EXPECTED_JOIN = RowFactory.create((long) ROW_COUNT, ROW_COUNT * (ROW_COUNT - 1L) / 2);

    private final SparkSession session = SparkSetup.DEFAULT.session().newSession();

    /** {@code filter} is a condition on the build side's {@code id}. */
    static String createJoin(String filter) {
        return "select /*+ broadcast(b) */ count(*), sum(n) from (select concat('key', id) k from range(0, "
                + 2 * ROW_COUNT + ", 1, 2)) p join (select concat('key', id) k, id n from range(0, " + ROW_COUNT
                + ", 1, 2) where " + filter + ") b using (k)";
    }

    static void checkTableInFunctionsAndFeeds(SparkSetup setup) {
        SparkSession session = setup.session().newSession();
        BroadcastTable<Object, Row> users = SparkTables.fromDataFrame(
                session.sql("select concat('user', id) name, array(id) scores from range(0, 40000, 1, 2)"), "name");
        var broadcast = setup.context().broadcast(users);
        UDF1<String, Long> score =
                name -> broadcast.value().get(name).<Long>getList(1).getFirst();
        session.udf().register("score", score, DataTypes.LongType);
        assertThat(SqlRun.execute(session, "select score(concat('user', id)) from range(39998, 40000, 1, 2)")
                        .rows())
                .containsExactly(RowFactory.create(39_998L), RowFactory.create(39_999L));
        broadcast.destroy();

        try (Feed<BroadcastTable<Object, Row>> feed =
                BroadcastManager.getDefault().feed("prices")) {
            FeedReader<BroadcastTable<Object, Row>> reader = feed.reader();
            for (long price = 1; price <= 2; price++) {
                long version = feed.publish(SparkTables.fromDataFrame(
                        session.sql("select int(id) id, if(id = 7, " + price + "L, 0) price from range(0, 999, 1, 1)"),
                        "id"));
                assertThat(setup.context()
                                .parallelize(List.of(7, 8), 2)
                                .map(id -> reader.await(version).get(id).<Long>getAs("price"))
                                .collect())
                        .containsExactly(price, 0L);
            }
        }
    }

    @Test
    void theChunksOfAFailedAttemptAreIgnored() {
        UDF1<Long, Boolean> failOnce = id -> {
            if (id == ROW_COUNT - 1 && TaskContext.get().attemptNumber() == 0) {
                throw new IllegalStateException("The first attempt fails after it has sent chunks");
            }
            return true;
        };
        session.udf().register("fail_once", failOnce, DataTypes.BooleanType);
        SqlRun run = SqlRun.execute(session, createJoin("fail_once(id)"));
        assertThat(run.rows()).containsExactly(EXPECTED_JOIN);
        assertThat(run.countMappedRelations()).isOne();
    }

    @Test
    void aTableOfRowsWorksInFunctionsAndFeeds() {
        checkTableInFunctionsAndFeeds(SparkSetup.DEFAULT);
    }
}

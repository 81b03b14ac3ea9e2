package io.piececast.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** A broadcast join whose schema, keys, data and settings follow from a seed. Consecutive seeds vary the join type. */
final class RandomJoin {
    /** Expressions of the number {@code #}. */
    static final List<String> KEY_TYPES = List.of(
            "bigint(#)",
            "concat(repeat('é', int(# % 11)), string(#))",
            "bigint(#) * 1000003 - 4611686018427387904",
            "int(#) - 40",
            "collate(concat(if(id % 2 = 0, 'key', 'KEY'), string(#)), 'UTF8_LCASE')",
            "smallint(#)",
            "case # when 0 then double('NaN') when 1 then if(id % 2 = 0, 0d, -0d) else # / 3d end",
            "tinyint(# % 100 - 50)",
            "9223372036854775807 - #",
            "if(# = 0, x'', binary(string(#)))",
            "cast(# / 7 as decimal(9, 3))",
            "cast(# * 1e20 as decimal(38, 2))",
            "date_from_unix_date(int(#))",
            "timestamp_seconds(#)",
            "named_struct('a', #, 'b', if(# % 3 = 0, null, string(#)))",
            "array(string(#), if(# % 5 = 0, null, 'x'))",
            "if(# % 2 = 0, -9223372036854775808 + #, 9223372036854775807 - #)");

    static final List<String> OTHER_TYPES = List.of(
            "# % 2 = 0",
            "float(#)",
            "repeat('long', int(# % 700))",
            "map(string(#), array(#, null))",
            "parse_json(concat('{\"a\":', string(#), '}'))",
            "make_interval(0, int(#), 0, 1)",
            "make_dt_interval(int(#))",
            "timestamp_ntz '2020-01-01 00:00:00' + make_dt_interval(0, int(#))",
            "null");

    private static final List<String> QUERIES = List.of(
            "select /*+ broadcast(b) */ string(struct(*)) from p join b on CONDITION",
            "select /*+ broadcast(b) */ string(struct(*)) from p left join b on CONDITION",
            "select /*+ broadcast(b) */ string(struct(*)) from b right join p on CONDITION",
            "select /*+ broadcast(b) */ p_id from p left semi join b on CONDITION",
            "select /*+ broadcast(b) */ p_id from p left anti join b on CONDITION",
            "select p_id from p where p_id % 7 = 0 or exists (select 1 from b where CONDITION)",
            "select p_id from p where p_k0 not in (select b_k0 from b where b_k0 is not null)",
            "select /*+ broadcast(b) */ string(struct(*)) from b join p on CONDITION");

    static final int JOIN_TYPE_COUNT = QUERIES.size();

    private final Random random;
    private final int seed;

    RandomJoin(int seed) {
        this.random = new Random(31L * seed * 0x9e3779b9L);
        this.seed = seed;
    }

    /** Registers the views {@code b} and {@code p}, changes the session's settings, and returns the query. */
    String prepare(SparkSession session) {
        session.conf().set("spark.sql.adaptive.enabled", random.nextBoolean());
        session.conf().set("spark.sql.codegen.wholeStage", random.nextInt(3) > 0);
        session.conf().set("spark.sql.autoBroadcastJoinThreshold", Long.MAX_VALUE);
        List<String> keys = new ArrayList<>(List.of(KEY_TYPES.get(seed % KEY_TYPES.size())));
        while (random.nextInt(3) == 0) {
            keys.add(pick(KEY_TYPES));
        }
        int rowCount = 20 + random.nextInt(random.nextInt(4) == 0 ? 6000 : 200);
        int keyCount = random.nextBoolean() ? rowCount : 1 + rowCount / (2 + random.nextInt(20));
        createView(session, "b", keys, rowCount, keyCount);
        createView(session, "p", keys, 100 + random.nextInt(200), 2 * keyCount);
        String equality = random.nextInt(5) == 0 ? " <=> " : " = ";
        String condition = IntStream.range(0, keys.size())
                .mapToObj(index -> "p_k" + index + equality + "b_k" + index)
                .collect(Collectors.joining(" and ", "", random.nextBoolean() ? " and (p_id + b_id) % 3 > 0" : ""));
        return QUERIES.get(seed % JOIN_TYPE_COUNT).replace("CONDITION", condition);
    }

    private void createView(SparkSession session, String name, List<String> keys, int rowCount, int keyCount) {
        List<String> columns = new ArrayList<>(List.of("id as " + name + "_id"));
        for (int index = 0; index < keys.size(); index++) {
            columns.add(withNulls(keys.get(index), "(id * 7919 % " + keyCount + ")") + " as " + name + "_k" + index);
        }
        for (int index = random.nextInt(4); index > 0; index--) {
            String type = pick(random.nextBoolean() ? KEY_TYPES : OTHER_TYPES);
            columns.add(withNulls(type, "id") + " as " + name + "_v" + index);
        }
        session.range(0, rowCount, 1, 1 + random.nextInt(3))
                .selectExpr(columns.toArray(String[]::new))
                .createOrReplaceTempView(name);
    }

    private String withNulls(String type, String number) {
        String value = type.replace("#", number);
        return random.nextBoolean() ? value : "if(id % " + (3 + random.nextInt(9)) + " = 2, null, " + value + ")";
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

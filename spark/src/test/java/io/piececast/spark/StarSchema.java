package io.piececast.spark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Sales in partitioned Parquet files, four dimensions, and queries whose results have one order. */
final class StarSchema {
    static final int PARTITION_COUNT = 12;

    /** This many of the first queries prune partitions: by an int key, by a packed pair and by a string. */
    static final int PRUNED_QUERY_COUNT = 3;

    /** The last one reuses an exchange. */
    static final List<String> QUERIES = List.of("""
            select quarter, category, sum(amount) from sales join months using (month) join items using (item)
            where quarter = 1 group by all order by all""", """
            select m.month, count(*) from sales s join months m on s.month = m.month and s.half = m.half
            where quarter = 2 group by all order by all""", """
            select manager, sum(amount) from sales join regions using (region)
            where manager like '%1' group by all order by all""", """
            select segment, category, count(*), max(name) from sales left join customers using (customer)
            join items using (item) group by all order by all""", """
            select month, count(*) from sales where customer not in (select customer from customers where segment = 1)
            and item in (select item from items where price > 20) group by all order by all""", """
            select region, sum(amount * (select max(price) from items i where i.item = s.item)) from sales s
            group by all order by all""", """
            select a.category, b.category, count(*) from sales s join items a on s.item = a.item
            join items b on s.bundled_item = b.item group by all order by all""");

    private StarSchema() {}

    static void createViews(SparkSession session, Path directory) {
        if (!Files.exists(directory)) {
            session.sql("""
                    select int(id % 12) month, int(id % 12 div 6) half, concat('r', id % 4) region,
                      id * 31 % 500 item, id * 17 % 500 bundled_item, cast(id % 97 / 4 as decimal(9, 2)) amount,
                      if(id % 50 = 0, null, concat('c', id * 13 % 3000)) customer from range(0, 20000, 1, 1)""").write().partitionBy("month", "half", "region").parquet(directory.toString());
        }
        session.read().parquet(directory.toString()).createOrReplaceTempView("sales");
        session.sql("select int(id) month, int(id div 6) half, id div 3 quarter from range(12)")
                .createOrReplaceTempView("months");
        session.sql("select concat('r', id) region, concat('m', id) manager from range(4)")
                .createOrReplaceTempView("regions");
        session.sql("select id item, concat('k', id % 7) category, id % 40 price from range(450)")
                .createOrReplaceTempView("items");
        session.sql("select concat('c', id) customer, md5(string(id)) name, id % 5 segment from range(2500)")
                .createOrReplaceTempView("customers");
        session.conf().set("spark.sql.autoBroadcastJoinThreshold", "100k");
    }
}

package io.piececast.spark.examples;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/** A streaming job whose block list changes between batches, with no restart. Submit it with the plugin. */
public final class BlockList {
    private BlockList() {}

    public static void main(String[] arguments) throws Exception {
        SparkSession spark = SparkSession.builder().appName("block list").getOrCreate();
        run(spark, Files.createTempDirectory("block-list"), System.out);
        spark.stop();
    }

    public static void run(SparkSession spark, Path directory, PrintStream out) throws Exception {
        Path inbox = Files.createDirectory(directory.resolve("inbox"));
        try (Feed<BroadcastTable<String, String>> feed =
                BroadcastManager.getDefault().feed("blocked users")) {
            FeedReader<BroadcastTable<String, String>> blocked = feed.reader();
            AtomicLong latest = new AtomicLong();

            VoidFunction2<Dataset<String>, Long> eachBatch = (users, batch) -> {
                // await() keeps a batch from seeing a list older than this. value() would not wait.
                long version = latest.get();
                FilterFunction<String> allowed = user -> !blocked.await(version).containsKey(user);
                out.println("batch " + batch + " lets through "
                        + users.filter(allowed).collectAsList());
            };
            StreamingQuery query = spark.readStream()
                    .text(inbox.toString())
                    .as(Encoders.STRING())
                    .writeStream()
                    .foreachBatch(eachBatch)
                    .start();

            for (Map<String, String> reasons :
                    List.of(Map.of("bob", "spam"), Map.of("bob", "spam", "cy", "fraud"), Map.of("cy", "fraud"))) {
                // Only the entries that differ from the last version are sent.
                latest.set(feed.publish(BroadcastTable.copyOf(reasons)));
                Path visits = Files.write(directory.resolve("visits"), List.of("ada", "bob", "cy"));
                Files.move(visits, inbox.resolve("visits-" + latest.get()), StandardCopyOption.ATOMIC_MOVE);
                query.processAllAvailable();
            }
            query.stop();
        }
    }
}

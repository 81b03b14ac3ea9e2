package io.piececast.spark;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/** Ordinary Spark jobs, which know nothing of Piececast. */
enum SampleJob {
    LOOKUP {
        @Override
        Object run(SparkSetup setup) {
            Broadcast<Map<Integer, String>> names = setup.context().broadcast(createNames(40_000));
            return List.copyOf(parallelizeRange(setup, 500, 4)
                    .map(n -> names.value().get(n * 79))
                    .collect());
        }
    },
    WEIGHTS {
        @Override
        Object run(SparkSetup setup) {
            Broadcast<float[]> weights = setup.context().broadcast(createWeights());
            return List.copyOf(parallelizeRange(setup, 8, 4)
                    .map(n -> Arrays.hashCode(weights.value()) + n)
                    .collect());
        }
    },
    LARGE_CLOSURE {
        @Override
        Object run(SparkSetup setup) {
            byte[] captured = createRandomBytes(1 << 20);
            return List.copyOf(parallelizeRange(setup, 8, 4)
                    .map(n -> captured[n * 1000] + 0)
                    .collect());
        }
    },
    JOIN_ON_STRINGS {
        @Override
        Object run(SparkSetup setup) {
            return runJoin(setup, "concat('key-', id)");
        }
    },
    JOIN_ON_LONGS {
        @Override
        Object run(SparkSetup setup) {
            return runJoin(setup, "id");
        }
    },
    /** Its map statuses are broadcast too. */
    SHUFFLE {
        @Override
        Object run(SparkSetup setup) {
            Broadcast<byte[][]> rows =
                    setup.context().broadcast(new byte[][] {createRandomBytes(1 << 19), createRandomBytes(1 << 10)});
            return new TreeMap<>(parallelizeRange(setup, 12, 12)
                    .flatMapToPair(part -> IntStream.range(0, 30_000)
                            .mapToObj(n -> new Tuple2<>(n, part * rows.value()[0][n]))
                            .iterator())
                    .reduceByKey(Integer::sum, 12)
                    .collectAsMap());
        }
    };

    /** The result of each job without the plugin. */
    static final Map<SampleJob, Object> STOCK_RESULTS = new ConcurrentHashMap<>();

    abstract Object run(SparkSetup setup);

    static Map<Integer, String> createNames(int count) {
        SplittableRandom random = new SplittableRandom(7);
        Map<Integer, String> names = new HashMap<>();
        IntStream.range(0, count).forEach(n -> names.put(n, Long.toHexString(random.nextLong())));
        return names;
    }

    static byte[] createRandomBytes(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    private static float[] createWeights() {
        Random random = new Random(3);
        float[] weights = new float[300_000];
        IntStream.range(0, weights.length).forEach(i -> weights[i] = random.nextFloat());
        return weights;
    }

    private static JavaRDD<Integer> parallelizeRange(SparkSetup setup, int count, int partitions) {
        JavaSparkContext context = setup.context();
        return context.parallelize(IntStream.range(0, count).boxed().toList(), partitions);
    }

    private static String runJoin(SparkSetup setup, String key) {
        return setup.session()
                .sql("select /*+ broadcast(small) */ count(*), sum(crc32(concat(label, n)))"
                        + " from (select " + key + " as k, id as n from range(0, 90000, 3, 2)) large"
                        + " join (select " + key + " as k, md5(string(id)) as label from range(0, 40000, 1, 1)) small"
                        + " using (k)")
                .collectAsList()
                .toString();
    }
}

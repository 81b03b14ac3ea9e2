package io.piececast.spark;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** The contexts that one submitted application starts, one after another. */
enum SparkSetup {
    /** Gives the expected results, which do not depend on where the tasks run. */
    STOCK("spark.master=local[2]", "spark.plugins="),

    /** Two executors on one worker, which stands for a host, with the UI and with files to fetch at startup. */
    DEFAULT(
            "spark.master=local-cluster[1,2,2048]",
            "spark.executor.cores=1",
            "spark.ui.enabled=true",
            "spark.ui.port=0",
            "spark.plugins=io.piececast.spark.PiececastPlugin,io.piececast.spark.StartupProbePlugin") {
        @Override
        SparkConf conf() {
            return super.conf()
                    .set(
                            "spark.files",
                            SampleFiles.createFile(StartupProbePlugin.FILE, SampleFiles.LARGE_BYTES) + ","
                                    + SampleFiles.createFile("startup-small.bin", 100))
                    .set("spark.archives", SampleFiles.createArchive("startup.zip") + "#" + StartupProbePlugin.ARCHIVE);
        }
    },

    /** Two hosts, with authentication, encryption and Kryo registration, and the pieces on disk. */
    HARDENED(
            "spark.master=local-cluster[2,1,1024]",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "spark.kryo.registrationRequired=true",
            "spark.kryo.classesToRegister=java.util.HashMap,java.util.ArrayList",
            "spark.authenticate=true",
            "spark.authenticate.secret=only-for-this-test",
            "spark.network.crypto.enabled=true",
            "spark.io.encryption.enabled=true",
            "spark.broadcast.blockSize=128k",
            "spark.piececast.codec=zstd",
            "spark.piececast.value.max.size=8m",
            "spark.piececast.store.memory=0"),

    LOCAL("spark.master=local[2]");

    private static final int EXECUTOR_COUNT = 2;
    private static SparkSetup running;
    private static SparkSession session;

    @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
    private final List<String> settings;

    /** A function that runs on each executor. */
    interface ExecutorQuery<T> extends Callable<T>, Serializable {}

    SparkSetup(String... settings) {
        this.settings = List.of(settings);
    }

    static void stopRunning() {
        if (session != null) {
            session.stop();
        }
        session = null;
        running = null;
    }

    SparkConf conf() {
        SparkConf conf = new SparkConf()
                .set("spark.shuffle.mapOutput.minSizeForBroadcast", "1")
                .set("spark.sql.shuffle.partitions", "2");
        settings.stream().map(setting -> setting.split("=", 2)).forEach(pair -> conf.set(pair[0], pair[1]));
        return conf;
    }

    /** Starts this one in place of any other. */
    SparkSession session() {
        if (running != this) {
            stopRunning();
            session = SparkSession.builder().config(conf()).getOrCreate();
            running = this;
        }
        return session;
    }

    JavaSparkContext context() {
        return JavaSparkContext.fromSparkContext(session().sparkContext());
    }

    /** Returns each executor's answer by its id. Asks again until one job has reached them all. */
    <T extends Serializable> Map<String, T> queryExecutors(ExecutorQuery<T> query) {
        while (true) {
            Map<String, T> answers = new TreeMap<>();
            context()
                    .parallelize(List.of(0, 1), EXECUTOR_COUNT)
                    .map(slot -> new Tuple2<>(SparkEnv.get().executorId(), query.call()))
                    .collect()
                    .forEach(answer -> answers.put(answer._1(), answer._2()));
            if (answers.size() == EXECUTOR_COUNT) {
                return answers;
            }
            // Leaves the processor to the executor that is still starting.
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        }
    }

    <T extends Serializable> Collection<T> collectAnswers(ExecutorQuery<T> query) {
        return queryExecutors(query).values();
    }
}

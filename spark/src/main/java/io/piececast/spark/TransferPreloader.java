package io.piececast.spark;

import io.piececast.BroadcastException;
import io.piececast.BroadcastManager;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.PluginKind;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/**
 * Loads and compiles the transfer code while Spark starts, so that the job's first broadcast does not wait for that. It
 * sends a small value between private managers on loopback, once, on a thread of its own.
 */
final class TransferPreloader implements AutoCloseable {
    /** 256 pieces, since the JVM compiles a method after 200 calls. */
    private static final int VALUE_LENGTH = 1 << 20;

    private static final String PIECE_SIZE = "4KiB";
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final Thread thread;

    TransferPreloader(Config jobConfig) {
        thread = new DaemonThreads("preload").newThread(() -> transfer(jobConfig));
        thread.start();
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join(CLOSE_TIMEOUT);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private static void transfer(Config jobConfig) {
        // Another transport would not run this code, and may be costly to start three more times.
        if (!jobConfig.get(PluginKind.TRANSPORT.key()).equals("netty")) {
            return;
        }
        // Two receivers, so that they also exchange pieces.
        try (BroadcastManager origin = openPrivateManager(jobConfig);
                BroadcastManager first = openPrivateManager(jobConfig);
                BroadcastManager second = openPrivateManager(jobConfig)) {
            String token = origin.broadcast(new byte[VALUE_LENGTH]).token();
            Future<Object> firstRead = first.resolve(token).valueAsync();
            second.resolve(token).valueAsync().get();
            firstRead.get();
        } catch (BroadcastException | ExecutionException | InterruptedException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "The transfer code was not preloaded", e);
        }
    }

    /** An empty value restores a key's default, so that no address or port of the job's is taken. */
    private static BroadcastManager openPrivateManager(Config jobConfig) {
        BroadcastManager.Builder builder =
                BroadcastManager.builder().classLoader(SparkBroadcastService.class.getClassLoader());
        for (ConfigKey<?> key : jobConfig.keys()) {
            if (key != JobFormat.MIN_SIZE) {
                builder.set(key.name(), "");
            }
        }
        return builder.set("piececast.codec", "none")
                .set("piececast.block.size", PIECE_SIZE)
                .set("piececast.store.disk", "0")
                .set("piececast.jmx", "false")
                .open();
    }
}

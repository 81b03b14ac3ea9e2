package io.piececast.transport.netty;

import io.piececast.ConfigException;
import io.piececast.config.ConfigKey;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Provides the {@code netty} transport. */
public final class NettyTransportProvider implements TransportProvider {
    private static final ConfigKey<Integer> THREADS = ConfigKey.ofInt("piececast.transport.netty.threads", 1, 256)
            .defaultDescribedAs("half of the processors, from 1 to 4")
            .doc("How many threads serve the connections.");

    @Override
    public String name() {
        return "netty";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.of(THREADS);
    }

    @Override
    public Transport create(PluginContext context) {
        int processors = Runtime.getRuntime().availableProcessors();
        int threadCount = context.config().find(THREADS).orElse(Math.max(1, Math.min(4, processors / 2)));
        // Netty keeps exceptions from its start in static fields, and their traces would pin the caller's classes.
        Executor newThreadExecutor =
                task -> new DaemonThreads("netty-start").newThread(task).start();
        try {
            return CompletableFuture.supplyAsync(() -> new NettyTransport(threadCount), newThreadExecutor)
                    .join();
        } catch (CompletionException e) {
            throw new ConfigException("The transport 'netty' could not start: " + e.getCause(), e.getCause());
        }
    }
}

package io.piececast.examples;

import io.piececast.Broadcast;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.spi.PluginKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Publishes with the plugins that a properties file selects. The worker has no settings: the token names them. */
public final class SwapPlugins {
    private SwapPlugins() {}

    /** Takes the path of the file, such as {@code examples/slow-link.properties}. */
    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            throw new IllegalArgumentException("Give one properties file, such as examples/slow-link.properties");
        }
        try (BroadcastManager manager = BroadcastManager.open(Path.of(args[0]))) {
            Broadcast<int[]> numbers = manager.broadcast(
                    IntStream.range(0, 1_000_000).map(n -> n % 1000).toArray());
            BroadcastInfo info = numbers.info().orElseThrow();
            System.out.println(manager.config().get(PluginKind.CODEC.key()) + " made " + info.wireSize() + " bytes of "
                    + info.size() + ", sent over " + manager.config().get(PluginKind.TRANSPORT.key()));
            Workers.run(Worker.class, numbers.token(), "The worker");
        }
    }

    /** Sums the numbers. */
    public static final class Worker {
        private Worker() {}

        public static void main(String[] args) throws IOException {
            try (BroadcastManager manager = BroadcastManager.open()) {
                Broadcast<int[]> numbers = manager.resolve(Workers.readToken());
                System.out.println(
                        args[0] + " summed " + IntStream.of(numbers.value()).sum());
            }
        }
    }
}

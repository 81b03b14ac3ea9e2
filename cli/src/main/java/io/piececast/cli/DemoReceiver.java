package io.piececast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.piececast.BroadcastListener;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchProgress;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;

/** One receiver JVM of the demo. It reads a token, reports in lines, and serves its peers until its input ends. */
final class DemoReceiver {
    static final String READY = "ready";
    static final String PROGRESS = "progress";
    static final String ARRIVED = "arrived";
    static final String CHECKED = "checked";
    static final String FAILED = "failed:";

    private DemoReceiver() {}

    public static void main(String[] args) throws IOException {
        try (BroadcastManager manager = BroadcastManager.open();
                BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            manager.addListener(new BroadcastListener() {
                @Override
                public void onProgress(FetchProgress progress) {
                    System.out.println(PROGRESS + " " + 100 * progress.bytes() / Math.max(1, progress.totalBytes()));
                }
            });
            System.out.println(READY);
            input.lines().forEach(token -> {
                var _ = manager.<byte[]>resolve(token)
                        .valueAsync()
                        .thenAcceptAsync(bytes -> printResult(manager, bytes))
                        .exceptionally(failure -> {
                            String reason = String.valueOf(failure.getCause()).replaceAll("\\s*\\R\\s*", " ");
                            System.out.println(FAILED + " " + reason);
                            return null;
                        });
            });
        }
    }

    private static void printResult(BroadcastManager manager, byte[] bytes) {
        System.out.println(ARRIVED);
        Map<Counter, Long> counters = manager.counters();
        System.out.println(CHECKED + " " + Hashing.sha256().hashBytes(bytes) + " "
                + counters.get(Counter.BYTES_FROM_ORIGIN) + " " + counters.get(Counter.BYTES_FROM_PEERS));
    }
}

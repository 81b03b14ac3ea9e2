package org.example;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs each use in the README once for each argument, which chooses a plugin, as in {@code codec=zstd}. Prints one line
 * for each argument: what the receiver read, or why the origin did not open.
 */
public final class Uses {
    public static void main(String[] settings) throws IOException {
        Path file = Files.writeString(Files.createTempFile(Path.of(""), "model", ".txt"), "weights");
        for (String setting : settings) {
            String[] keyAndValue = setting.split("=", 2);
            BroadcastManager origin;
            try {
                origin = BroadcastManager.builder().set("piececast." + keyAndValue[0], keyAndValue[1]).open();
            } catch (ConfigException e) {
                System.out.println(setting + " does not open: " + e.getMessage().replace('\n', ' '));
                continue;
            }
            // Without host sharing, the pieces pass through the transport.
            try (origin;
                    BroadcastManager receiver = BroadcastManager.builder().set("piececast.host.sharing", "false").open()) {
                System.out.println(setting + ": " + runUses(origin, receiver, file));
            }
        }
        Files.delete(file);
    }

    private static String runUses(BroadcastManager origin, BroadcastManager receiver, Path file) throws IOException {
        Map<String, String> cities = new HashMap<>();
        for (int i = 0; i < 5000; i++) {
            cities.put("city" + i, "country" + i);
        }
        Broadcast<Map<String, String>> map = origin.broadcast(cities);
        Broadcast<BroadcastTable<String, String>> table = origin.broadcast(BroadcastTable.copyOf(cities));
        Broadcast<Path> model = origin.broadcastFile(file);
        Feed<String> feed = origin.feed("rules");
        feed.publish("first");
        FeedReader<String> rules = receiver.follow(feed.token());
        return String.join(
                " ",
                receiver.<Map<String, String>>resolve(map.token()).value().get("city1"),
                receiver.<BroadcastTable<String, String>>resolve(table.token()).value().get("city2"),
                Files.readString(receiver.<Path>resolve(model.token()).value()),
                rules.value(),
                rules.await(feed.publish("second")));
    }
}

package io.piececast.examples.tasks;

import io.piececast.Broadcast;
import io.piececast.tasks.Cluster;
import java.io.PrintStream;
import java.util.List;

/** Filters by a list that each worker fetches once, however many tasks it runs. */
public final class BroadcastFilter {
    private BroadcastFilter() {}

    public static void main(String[] arguments) {
        try (Cluster cluster = Cluster.local(2)) {
            run(cluster, System.out);
        }
    }

    public static void run(Cluster cluster, PrintStream out) {
        Broadcast<List<String>> capitals = cluster.broadcast(List.of("Lima", "Nairobi", "Oslo"));
        List<String> visited = List.of("Bergen", "Oslo", "Cusco", "Lima", "Mombasa");

        List<String> found = cluster.parallelize(visited, 4)
                .filter(city -> capitals.value().contains(city))
                .collect();
        out.println("capitals visited: " + found);
    }
}

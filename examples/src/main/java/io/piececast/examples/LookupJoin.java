package io.piececast.examples;

import static java.util.Objects.requireNonNull;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Joins orders, which are split among workers, with a table of products that every worker needs in full. */
public final class LookupJoin {
    record Product(String category, int cents) implements Serializable {}

    private LookupJoin() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Map<Integer, Product> products = new HashMap<>();
        for (int id = 0; id < 100_000; id++) {
            products.put(id, new Product(id % 2 == 0 ? "books" : "tools", 100 + id % 900));
        }
        try (BroadcastManager manager = BroadcastManager.open()) {
            Broadcast<Map<Integer, Product>> table = manager.broadcast(products);
            Workers.run(Worker.class, table.token(), "1,2,3", "99998,99999");
            table.destroy(true);
        }
    }

    /** Sums its partition of the orders by category. */
    public static final class Worker {
        private Worker() {}

        public static void main(String[] args) throws IOException {
            try (BroadcastManager manager = BroadcastManager.open()) {
                Broadcast<Map<Integer, Product>> table = manager.resolve(Workers.readToken());
                // All threads share one fetch and one copy of the table.
                Map<String, Integer> cents = Pattern.compile(",")
                        .splitAsStream(args[0])
                        .parallel()
                        .map(order -> requireNonNull(table.value().get(Integer.valueOf(order))))
                        .collect(Collectors.toMap(Product::category, Product::cents, Integer::sum, TreeMap::new));
                System.out.println("Orders " + args[0] + ": " + cents);
            }
        }
    }
}

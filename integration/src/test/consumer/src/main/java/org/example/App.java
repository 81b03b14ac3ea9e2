package org.example;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** With a command as its arguments, starts it and sends it a handle. With none, it is that receiver. */
public final class App {
    record City(String name, int people) implements Serializable {}

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            List<?> cities = (List<?>) ((Broadcast<?>) new ObjectInputStream(System.in).readObject()).value();
            System.out.println(cities.size() + " cities, the last " + cities.get(cities.size() - 1));
            return;
        }
        try (BroadcastManager manager = BroadcastManager.open()) {
            Broadcast<List<City>> cities = manager.broadcast(
                    IntStream.range(0, 50_000).mapToObj(n -> new City("c" + n, n)).toList());
            Process receiver = new ProcessBuilder(args).inheritIO().redirectInput(ProcessBuilder.Redirect.PIPE).start();
            try (ObjectOutputStream out = new ObjectOutputStream(receiver.getOutputStream())) {
                out.writeObject(cities);
            }
            System.out.println("The receiver exited with " + receiver.waitFor());
        }
    }
}

package io.piececast.examples.tasks;

import io.piececast.SerializationException;
import io.piececast.tasks.Cluster;
import io.piececast.tasks.Dataset;
import java.io.PrintStream;
import java.util.List;

/** A lambda that reads a field captures {@code this}. The exception says so, and the fix is one line. */
public final class FailingClosure {
    private final String greeting;

    private FailingClosure(String greeting) {
        this.greeting = greeting;
    }

    public static void main(String[] arguments) {
        try (Cluster cluster = Cluster.local(2)) {
            run(cluster, System.out);
        }
    }

    public static void run(Cluster cluster, PrintStream out) {
        FailingClosure greeter = new FailingClosure("Hello, ");
        Dataset<String> cities = cluster.parallelize(List.of("Lima", "Oslo"), 2);
        try {
            out.println(greeter.greetWithField(cities));
        } catch (SerializationException e) {
            out.println(e.getMessage());
        }
        out.println(greeter.greetWithLocal(cities));
    }

    private List<String> greetWithField(Dataset<String> cities) {
        return cities.map(city -> greeting + city).collect();
    }

    private List<String> greetWithLocal(Dataset<String> cities) {
        String localGreeting = greeting;
        return cities.map(city -> localGreeting + city).collect();
    }
}

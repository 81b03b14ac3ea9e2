package io.piececast.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The main class of every {@link ChildJvm}: runs its parent's calls, each on a thread, and exits at end of input. */
public final class JvmAgent {
    /** A stack trace as text, since the parent may lack the exception's class. */
    record RemoteFailure(String trace) implements Serializable {}

    /** The property for a JVM whose shutdown hooks must not run. Spark's race each other, and restart executors. */
    static final String SKIP_HOOKS = "benchmarks.skip.hooks";

    private JvmAgent() {}

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        PrintStream replies = System.out;
        System.setOut(System.err);
        ExecutorService executor = Executors.newCachedThreadPool();
        try (BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line = calls.readLine(); line != null; line = calls.readLine()) {
                CallMessage call = CallMessage.decode(line);
                executor.execute(() -> replies.print(executeCall(call)));
            }
        }
        if (Boolean.getBoolean(SKIP_HOOKS)) {
            Runtime.getRuntime().halt(0);
        }
        System.exit(0);
    }

    /** Collects garbage, and returns the bytes of heap still in use. */
    public static long measureLiveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Returns a call of {@link #measureLiveHeap} that captures {@code payload}, so that its JVM loads the payload's classes. */
    static RemoteCall<Long> createLiveHeapCall(Payload payload) {
        return () -> {
            Objects.requireNonNull(payload);
            return measureLiveHeap();
        };
    }

    private static String executeCall(CallMessage call) {
        try {
            return new CallMessage(call.id(), ((RemoteCall<?>) call.body()).run()).encode();
        } catch (Throwable e) {
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            return new CallMessage(call.id(), new RemoteFailure(trace.toString())).encode();
        }
    }
}

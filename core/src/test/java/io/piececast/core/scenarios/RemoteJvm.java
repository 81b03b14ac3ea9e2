package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A child JVM with this class path, which runs serializable lambdas. It exits when its standard input closes. */
final class RemoteJvm implements AutoCloseable {
    interface RemoteCallable<T> extends Callable<T>, Serializable {}

    interface RemoteRunnable extends Serializable {
        void run() throws Exception;
    }

    private record CallResult(Object value, Throwable failure) implements Serializable {}

    static final String JAVA_EXECUTABLE =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final Process process;
    private final ObjectOutputStream tasks;
    private ObjectInputStream results;

    RemoteJvm(List<String> flags) throws IOException {
        this(flags, Map.of());
    }

    RemoteJvm(List<String> flags, Map<String, String> environment) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(JAVA_EXECUTABLE);
        command.addAll(List.of(
                "-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"));
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UsePerfData", "-Xmx256m"));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), RemoteJvm.class.getName()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        process = builder.start();
        tasks = new ObjectOutputStream(process.getOutputStream());
    }

    public static void main(String[] args) throws Exception {
        ObjectOutputStream out = new ObjectOutputStream(System.out);
        System.setOut(System.err);
        ObjectInputStream in = new ObjectInputStream(System.in);
        try {
            while (true) {
                out.writeObject(execute((RemoteCallable<?>) in.readObject()));
                out.reset();
                out.flush();
            }
        } catch (EOFException e) {
            System.exit(0);
        }
    }

    private static CallResult execute(RemoteCallable<?> task) {
        try {
            return new CallResult(task.call(), null);
        } catch (Exception | Error e) {
            return new CallResult(null, e);
        }
    }

    @SuppressWarnings("unchecked")
    <T> T call(RemoteCallable<T> task) throws IOException, ClassNotFoundException {
        tasks.writeObject(task);
        tasks.reset();
        tasks.flush();
        if (results == null) {
            results = new ObjectInputStream(process.getInputStream());
        }
        CallResult result = (CallResult) results.readObject();
        if (result.failure() != null) {
            throw new AssertionError("In the other JVM: " + result.failure(), result.failure());
        }
        return (T) result.value();
    }

    void run(RemoteRunnable action) throws IOException, ClassNotFoundException {
        call(() -> {
            action.run();
            return null;
        });
    }

    /** Broadcasts {@code size} random bytes from the child JVM, and returns the token. */
    String broadcastRandomBytes(int size) throws IOException, ClassNotFoundException {
        return call(() -> BroadcastManager.getDefault()
                .broadcast(ScenarioSupport.randomBytes(size))
                .token());
    }

    /** Sends {@code STOP} or {@code CONT}. */
    void sendSignal(String name) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
        assertThat(kill.waitFor()).isZero();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}

package io.piececast.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The process that bridges a {@link NamespaceNetwork}'s hosts when their network has a delay. */
record DelayBridge(Process process) implements AutoCloseable {
    static DelayBridge start(String namespace, double delayMillis, List<String> taps) {
        try {
            String script = Resources.toString(Resources.getResource(DelayBridge.class, "delay-bridge.py"), UTF_8);
            List<String> command = new ArrayList<>(
                    List.of("ip", "netns", "exec", namespace, "python3", "-c", script, String.valueOf(delayMillis)));
            command.addAll(taps);
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            if (process.inputReader(UTF_8).readLine() == null) {
                throw new IllegalStateException("A network with a delay needs python3 and /dev/net/tun");
            }
            return new DelayBridge(process);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}

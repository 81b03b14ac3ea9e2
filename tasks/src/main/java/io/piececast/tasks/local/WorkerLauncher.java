package io.piececast.tasks.local;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Starts worker processes, each under a new name. Safe to use from any thread. */
final class WorkerLauncher {
    private final List<String> command;
    private final Properties settings = new Properties();
    private final ClassLoader loader;
    private final Consumer<String> out;
    private final Consumer<String> err;
    private final Path socketRoot = WorkerAcceptor.selectRoot(Path.of(System.getProperty("java.io.tmpdir")));
    private final AtomicInteger launchCount = new AtomicInteger();

    WorkerLauncher(
            List<String> command,
            Properties clusterSettings,
            ClassLoader loader,
            Consumer<String> out,
            Consumer<String> err) {
        this.command = command;
        this.loader = loader;
        this.out = out;
        this.err = err;
        // The environment and the working directory, and so a properties file, are inherited.
        Properties systemProperties = System.getProperties();
        systemProperties.stringPropertyNames().stream()
                .filter(key -> key.startsWith("piececast."))
                .forEach(key -> settings.setProperty(key, systemProperties.getProperty(key, "")));
        settings.putAll(clusterSettings);
        WorkerAcceptor.deleteStaleDirectories(socketRoot);
    }

    ClassLoader loader() {
        return loader;
    }

    /** Returns without waiting for the worker to be ready. */
    WorkerProcess launch() throws IOException {
        String name = "worker-" + launchCount.incrementAndGet();
        WorkerAcceptor acceptor = new WorkerAcceptor(socketRoot);
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        builder.command().addAll(List.of(name, acceptor.socketPath().toString()));
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            acceptor.close();
            throw e;
        }
        // Settings may be secret, and other users can read a command line.
        try (OutputStream input = process.getOutputStream()) {
            settings.store(input, null);
        } catch (IOException e) {
            // The worker has already exited, which awaitReady() reports.
            LocalEngine.getLogger().log(System.Logger.Level.DEBUG, "Cannot send the settings to " + name, e);
        }
        return new WorkerProcess(
                name,
                process,
                acceptor,
                new OutputForwarder(name, process.getInputStream(), out),
                new OutputForwarder(name, process.getErrorStream(), err),
                loader);
    }
}

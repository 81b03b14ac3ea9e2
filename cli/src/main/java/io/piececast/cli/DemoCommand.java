package io.piececast.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.piececast.Broadcast;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.config.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Broadcast a file's bytes to receiver JVMs on this machine, and check each copy.")
final class DemoCommand implements Callable<Integer> {
    private static final String HOST_SHARING = "piececast.host.sharing";
    private static final int MAX_RECEIVERS = 32;
    private static final int READ_BUFFER_BYTES = 256 << 10;
    private static final long MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: this JVM's own lib/modules.")
    private Path file = Path.of(System.getProperty("java.home"), "lib", "modules");

    @Option(names = "--receivers", paramLabel = "N", description = "How many JVMs receive it. Default: 4.")
    private int receiverCount = 4;

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (receiverCount < 1 || receiverCount > MAX_RECEIVERS) {
            throw new ParameterException(
                    requireNonNull(spec).commandLine(), "--receivers must be from 1 to " + MAX_RECEIVERS + ".");
        }
        byte[] bytes = readFile();
        try (BroadcastManager manager =
                config.createTransferBuilder().set(HOST_SHARING, "false").open()) {
            Path storeRoot = Files.createTempDirectory("piececast-demo");
            List<ReceiverProcess> receivers = new CopyOnWriteArrayList<>();
            // A hook, so that it also runs after Ctrl-C.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(receivers, storeRoot)));
            System.out.printf(
                    "Broadcasting %s (%s) to %s%n", file, Units.formatSize(bytes.length), describeReceivers());
            for (int number = 1; number <= receiverCount; number++) {
                // A separate store without host sharing makes each receiver behave like a separate host.
                List<String> flags = config.getJvmFlags();
                flags.add("-Dpiececast.store.dir=" + storeRoot.resolve("receiver" + number));
                flags.add("-D" + HOST_SHARING + "=false");
                receivers.add(new ReceiverProcess("receiver " + number, flags));
            }
            broadcast(manager, bytes, receivers);
        }
        return 0;
    }

    private void broadcast(BroadcastManager manager, byte[] bytes, List<ReceiverProcess> receivers)
            throws InterruptedException {
        String sha256 = Hashing.sha256().hashBytes(bytes).toString();
        receivers.forEach(ReceiverProcess::awaitReady);
        long startNanos = System.nanoTime();
        Broadcast<byte[]> broadcast = manager.broadcast(bytes);
        receivers.forEach(receiver -> receiver.startFetch(broadcast.token()));
        BroadcastInfo info = broadcast.info().orElseThrow();
        System.out.printf(
                "Published %,d piece%s, %s on the wire%n",
                info.pieces(), info.pieces() == 1 ? "" : "s", Units.formatSize(info.wireSize()));
        ProgressLine.showUntilDone(receivers);

        List<ReceiverProcess.ReceiverResult> results = new ArrayList<>();
        for (ReceiverProcess receiver : receivers) {
            ReceiverProcess.ReceiverResult result = receiver.awaitResult();
            if (!result.sha256().equals(sha256)) {
                throw new CommandException(receiver + " has SHA-256 " + result.sha256() + ", not " + sha256);
            }
            System.out.printf(
                    Locale.ROOT,
                    "  %s: %.2f s, %s from the origin, %s from peers, SHA-256 matches%n",
                    receiver,
                    (result.arrivalNanos() - startNanos) / 1e9,
                    Units.formatSize(result.bytesFromOrigin()),
                    Units.formatSize(result.bytesFromPeers()));
            results.add(result);
        }
        broadcast.destroy(true);

        double seconds = (results.stream()
                                .mapToLong(ReceiverProcess.ReceiverResult::arrivalNanos)
                                .max()
                                .orElseThrow()
                        - startNanos)
                / 1e9;
        long bytesFromOrigin = results.stream()
                .mapToLong(ReceiverProcess.ReceiverResult::bytesFromOrigin)
                .sum();
        long bytesFromPeers = results.stream()
                .mapToLong(ReceiverProcess.ReceiverResult::bytesFromPeers)
                .sum();
        System.out.printf(
                Locale.ROOT,
                "SHA-256 %s%nDelivered to %s in %.2f s: %s/s in all%nFrom the origin: %s (%.2f copies). From peers: %s%n",
                sha256,
                describeReceivers(),
                seconds,
                Units.formatSize((long) ((double) bytes.length * receiverCount / seconds)),
                Units.formatSize(bytesFromOrigin),
                (double) bytesFromOrigin / Math.max(1, info.wireSize()),
                Units.formatSize(bytesFromPeers));
    }

    private String describeReceivers() {
        return receiverCount + (receiverCount == 1 ? " receiver JVM" : " receiver JVMs");
    }

    private byte[] readFile() {
        if (!Files.isRegularFile(file)) {
            throw new CommandException(file + (Files.exists(file) ? " is not a regular file." : " does not exist.")
                    + " Name a file, or none for the default.");
        }
        try {
            long maxBytes = Math.min(MAX_ARRAY_LENGTH, Runtime.getRuntime().maxMemory() / 2);
            long size = Files.size(file);
            if (size > maxBytes) {
                throw new CommandException(file + " is larger than " + Units.formatSize(maxBytes)
                        + ", and the demo holds it in one array in each JVM. Name a smaller file.");
            }
            // Files.readAllBytes would pass it through one direct buffer of the same size, and keep that.
            byte[] bytes = new byte[(int) size];
            try (InputStream in = Files.newInputStream(file)) {
                for (int offset = 0, length; offset < bytes.length; offset += length) {
                    length = Math.min(READ_BUFFER_BYTES, bytes.length - offset);
                    ByteStreams.readFully(in, bytes, offset, length);
                }
            }
            return bytes;
        } catch (IOException e) {
            throw new CommandException(file + " cannot be read: " + e);
        }
    }

    private static void cleanUp(List<ReceiverProcess> receivers, Path storeRoot) {
        receivers.forEach(ReceiverProcess::requestExit);
        receivers.forEach(ReceiverProcess::awaitExit);
        try {
            MoreFiles.deleteRecursively(storeRoot, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

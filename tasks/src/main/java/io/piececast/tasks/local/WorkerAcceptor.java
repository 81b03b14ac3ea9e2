package io.piececast.tasks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.spi.DaemonThreads;
import io.piececast.spi.support.DirectoryListings;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Accepts one worker on a Unix domain socket. The socket is in a directory that only its owner can enter, so no handshake
 * is needed. Both are deleted as soon as the worker has connected. Thread-safe.
 */
final class WorkerAcceptor implements AutoCloseable {
    private static final String DIRECTORY_PREFIX = "piececast-tasks-";
    private static final String SOCKET_NAME = "socket";

    /**
     * {@code sun_path} has 108 bytes on Linux and 104 on macOS, of which the JDK uses all but 2. The directory's name and
     * the socket's take up to 44.
     */
    private static final int MAX_ROOT_BYTES = 58;

    /** Far above the time that a worker may take to connect. */
    private static final Duration STALE_AGE = Duration.ofMinutes(10);

    private final ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    private final CompletableFuture<WorkerConnection> connection = new CompletableFuture<>();
    private final Path directory;

    /** Listens in a new directory under {@code root}, which comes from {@link #selectRoot}. */
    WorkerAcceptor(Path root) throws IOException {
        try {
            directory = Files.createTempDirectory(Files.createDirectories(root), DIRECTORY_PREFIX);
        } catch (IOException e) {
            listener.close();
            throw new IOException("Cannot create a socket directory in " + root + ": " + e, e);
        }
        try {
            listener.bind(UnixDomainSocketAddress.of(socketPath()));
        } catch (IOException e) {
            close();
            throw new IOException("Cannot bind " + socketPath() + ": " + e, e);
        }
        DaemonThreads.ofVirtual("tasks-accept").newThread(this::acceptWorker).start();
    }

    /** Returns {@code temporaryDirectory}, or {@code /tmp} if a socket's path under it would be too long. */
    static Path selectRoot(Path temporaryDirectory) {
        Path root = temporaryDirectory.toAbsolutePath();
        return root.toString().getBytes(UTF_8).length <= MAX_ROOT_BYTES ? root : Path.of("/tmp");
    }

    /** Deletes the directories of drivers that were killed while a worker was starting. */
    static void deleteStaleDirectories(Path root) {
        long thresholdMillis = System.currentTimeMillis() - STALE_AGE.toMillis();
        for (Path directory : DirectoryListings.listOwn(root, DIRECTORY_PREFIX)) {
            if (directory.toFile().lastModified() < thresholdMillis) {
                deleteDirectory(directory);
            }
        }
    }

    Path socketPath() {
        return directory.resolve(SOCKET_NAME);
    }

    /** Completes when the worker connects, and fails if this is closed first. */
    CompletableFuture<WorkerConnection> connection() {
        return connection;
    }

    /** Stops listening, and deletes the socket's path. An accepted connection stays open. Idempotent. */
    @Override
    public void close() {
        WorkerConnection.closeChannel(listener);
        deleteDirectory(directory);
    }

    private void acceptWorker() {
        try {
            WorkerConnection accepted;
            try (this) {
                accepted = new WorkerConnection(listener.accept());
            }
            if (!connection.complete(accepted)) {
                accepted.close();
            }
        } catch (IOException e) {
            connection.completeExceptionally(e);
        }
    }

    private static void deleteDirectory(Path directory) {
        directory.resolve(SOCKET_NAME).toFile().delete();
        directory.toFile().delete();
    }
}

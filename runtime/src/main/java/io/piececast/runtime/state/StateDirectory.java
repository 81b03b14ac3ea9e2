package io.piececast.runtime.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.spi.support.DirectoryListings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Optional;
import java.util.Set;

/**
 * The directory {@code piececast.state.dir}, which any number of managers and processes of one user may share. It holds
 * a file with its format version, and a {@link StateSubdirectory} for each thing that is kept. Thread-safe.
 */
public final class StateDirectory {
    /** The group whose subdirectories are evicted when space runs out, since their content can be fetched again. */
    public static final String EVICTABLE_GROUP = "readers";

    private static final int FORMAT_VERSION = 1;
    private static final String MARKER_FILE = "piececast-state";
    private static final String MARKER_PREFIX = "piececast state ";
    private static final int MAX_MARKER_LENGTH = 64;
    private static final int NAME_LENGTH = 32;

    private final Path root;
    private final StateQuota quota;
    private final Runnable beforeWrite;

    private StateDirectory(Path root, Optional<Long> limitBytes, Runnable beforeWrite) {
        this.root = root;
        this.quota = new StateQuota(root, limitBytes, path -> new StateSubdirectory(path, this));
        this.beforeWrite = beforeWrite;
    }

    /**
     * Opens or creates the configured directory, or returns empty if there is none.
     *
     * @throws ConfigException if it holds other files, has a newer format, is not private or cannot be written
     */
    public static Optional<StateDirectory> open(Config config) {
        return config.find(StateKeys.DIRECTORY).map(path -> open(path, config.find(StateKeys.DISK), () -> {}));
    }

    /**
     * As {@link #open(Config)}.
     *
     * @param beforeWrite runs before each step that changes a subdirectory, so that a test can inject a fault there
     */
    public static StateDirectory open(Path path, Optional<Long> limitBytes, Runnable beforeWrite) {
        Path root = path.toAbsolutePath().normalize();
        try {
            if (Files.exists(root) && !Files.isDirectory(root)) {
                throw createException(root, "is not a directory.");
            }
            PrivateFiles.createDirectories(root);
            root = root.toRealPath();
            initialize(root);
            return new StateDirectory(root, limitBytes, beforeWrite);
        } catch (IOException e) {
            throw new ConfigException(StateKeys.DIRECTORY + "=" + root + " cannot be used: " + e, e);
        }
    }

    /**
     * Does no I/O.
     *
     * @param group a plural noun in lower case
     * @param name any text; only its hash is stored
     */
    public StateSubdirectory getSubdirectory(String group, String name) {
        String hash = Hashing.sha256().hashString(name, UTF_8).toString().substring(0, NAME_LENGTH);
        return new StateSubdirectory(root.resolve(group).resolve(hash), this);
    }

    StateQuota getQuota() {
        return quota;
    }

    void beforeWrite() {
        beforeWrite.run();
    }

    private static void initialize(Path root) throws IOException {
        // Listed first, since another process writes the marker before anything else.
        Optional<String> otherFile = DirectoryListings.list(root, "").stream()
                .map(entry -> String.valueOf(entry.getFileName()))
                .filter(name -> !name.startsWith(MARKER_FILE) && !name.equals("lost+found"))
                .findFirst();
        Path marker = root.resolve(MARKER_FILE);
        boolean isNew = !Files.exists(marker);
        if (!isNew) {
            checkFormatVersion(root, marker);
        } else if (otherFile.isPresent()) {
            throw createException(
                    root,
                    "holds '" + otherFile.get()
                            + "' and is no state directory of Piececast. Name an empty directory, or"
                            + " one that does not exist yet.");
        }
        Path probe = Files.createTempFile(root, MARKER_FILE, ".tmp");
        try {
            makePrivate(root, probe, isNew);
            if (isNew) {
                Files.writeString(probe, MARKER_PREFIX + FORMAT_VERSION + "\n");
                PrivateFiles.sync(probe);
                Files.move(probe, marker, StandardCopyOption.ATOMIC_MOVE);
                PrivateFiles.sync(root);
            }
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    private static void checkFormatVersion(Path root, Path marker) throws IOException {
        String text;
        try (InputStream in = Files.newInputStream(marker)) {
            text = new String(in.readNBytes(MAX_MARKER_LENGTH), ISO_8859_1).strip();
        }
        if (!text.matches(MARKER_PREFIX + "[0-9]+")) {
            throw createException(
                    root, "has a corrupt file '" + MARKER_FILE + "'. Restore the directory, or delete it.");
        }
        if (!text.equals(MARKER_PREFIX + FORMAT_VERSION)) {
            throw createException(
                    root,
                    "has format " + text.substring(MARKER_PREFIX.length()) + ", and this Piececast reads "
                            + FORMAT_VERSION + ". Upgrade Piececast, or name another directory.");
        }
    }

    /** The owner of {@code probe} is this process's user, whose name may be unknown in a container. */
    private static void makePrivate(Path root, Path probe, boolean isNew) throws IOException {
        if (!PrivateFiles.isPosix(root)) {
            return;
        }
        if (!Files.getOwner(root).equals(Files.getOwner(probe))) {
            throw createException(
                    root,
                    "belongs to the user " + Files.getOwner(root).getName()
                            + ". Name a directory of your own, such as a new one inside it.");
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(root);
        if (!isNew
                && (permissions.contains(PosixFilePermission.GROUP_WRITE)
                        || permissions.contains(PosixFilePermission.OTHERS_WRITE))) {
            throw createException(
                    root,
                    "is writable by other users, who may have changed it. If you trust its content, run chmod 700 on it.");
        }
        if (!permissions.equals(PrivateFiles.DIRECTORY_PERMISSIONS)) {
            Files.setPosixFilePermissions(root, PrivateFiles.DIRECTORY_PERMISSIONS);
        }
    }

    private static ConfigException createException(Path root, String problem) {
        return new ConfigException(StateKeys.DIRECTORY + "=" + root + " " + problem);
    }
}

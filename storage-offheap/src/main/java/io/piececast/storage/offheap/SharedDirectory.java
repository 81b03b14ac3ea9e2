package io.piececast.storage.offheap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.piececast.spi.Claim;
import io.piececast.spi.HostFolder;
import io.piececast.spi.support.AccessTimeRefresher;
import io.piececast.spi.support.DirectoryListings;
import io.piececast.spi.support.ScratchDirectory;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.UUID;

/**
 * A directory that the stores of a host share, with a lock-free protocol.
 *
 * <p>Its path is {@code piececast-host-NAME/GENERATION/}. Each holder has a hard link in {@code holders/} to the lock
 * file that shows it to be alive. Deleting that directory succeeds only while it is empty, and ends the generation
 * atomically: no process can join it, and any may delete the rest. A generation's name is never reused, so a JVM that
 * resumes after a pause cannot affect a later one.
 */
final class SharedDirectory implements HostFolder {
    private static final System.Logger LOG = System.getLogger("io.piececast");
    private static final String PREFIX = "piececast-host-";
    private static final String HOLDERS = "holders";
    private static final String CONTENT = "content";
    private static final String JOINED = "joined";

    /** Consecutive attempts to join that find the same entries, after which the file system is at fault. */
    private static final int MAX_ATTEMPTS_WITHOUT_CHANGE = 200;

    /** Some file systems keep whole seconds. */
    private static final long SIGNAL_STEP_MILLIS = 1000;

    private final DiskAllocator disk;
    private final Path stagingDirectory;
    private final Path generation;
    private final Path holderLink;
    private final long size;
    private final boolean creator;
    private final File joinMarker;
    private final Claim claim;
    private boolean closed;

    private SharedDirectory(
            DiskAllocator disk, Path stagingDirectory, Path generation, String holderName, long size, boolean creator) {
        this.disk = disk;
        this.stagingDirectory = stagingDirectory;
        this.generation = generation;
        this.holderLink = generation.resolve(HOLDERS).resolve(holderName);
        this.size = size;
        this.creator = creator;
        this.joinMarker = generation.resolve(JOINED).toFile();
        this.claim = new FileClaim(generation, System::nanoTime);
    }

    /** Joins or creates the directory. If another user owns its name, the result is private to this JVM. */
    static SharedDirectory open(DiskAllocator disk, String name, long size) throws IOException {
        return open(disk, name, size, () -> {});
    }

    /** Runs {@code beforeAttempt} before each attempt to join or create the directory. */
    static SharedDirectory open(DiskAllocator disk, String name, long size, Runnable beforeAttempt) throws IOException {
        if (!name.matches("[A-Za-z0-9]{1,128}")) {
            throw new IllegalArgumentException("A shared name has 1 to 128 letters and digits.");
        }
        if (!disk.quota().tryReserve(size)) {
            throw new DiskAllocator.QuotaExceededException();
        }
        Path stagingDirectory = null;
        try {
            stagingDirectory = disk.scratch().createDirectory();
            String generationName = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
            String holderName = ScratchDirectory.getProcessPrefix() + generationName;
            Path ownGeneration = Files.createDirectory(stagingDirectory.resolve(generationName));
            Files.createDirectory(ownGeneration.resolve(CONTENT));
            Files.createLink(
                    Files.createDirectory(ownGeneration.resolve(HOLDERS)).resolve(holderName),
                    ScratchDirectory.getLockFile(stagingDirectory));
            String user =
                    Integer.toHexString(System.getProperty("user.name", "").hashCode());
            Path generation = joinOrCreateGeneration(
                    disk.root().resolve(PREFIX + name + "-" + user), ownGeneration, holderName, beforeAttempt);
            SharedDirectory directory = new SharedDirectory(
                    disk, stagingDirectory, generation, holderName, size, generation.endsWith(generationName));
            disk.register(directory);
            AccessTimeRefresher.SHARED.add(directory, requireNonNull(generation.getParent()));
            return directory;
        } catch (IOException | RuntimeException e) {
            disk.quota().release(size);
            if (stagingDirectory != null) {
                disk.scratch().delete(stagingDirectory);
            }
            throw e;
        }
    }

    /** Deletes the directories under {@code root} whose holders have all died. */
    static void sweep(Path root) {
        for (Path sharedPath : DirectoryListings.listOwn(root, PREFIX)) {
            DirectoryListings.list(sharedPath, "").forEach(SharedDirectory::deleteIfNoHolders);
            sharedPath.toFile().delete();
        }
    }

    @Override
    public Path path() {
        return generation.resolve(CONTENT);
    }

    @Override
    public Claim claim() {
        return claim;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            AccessTimeRefresher.SHARED.remove(this);
            leave();
            disk.unregister(this);
            disk.scratch().delete(stagingDirectory);
            disk.quota().release(size);
        }
    }

    /** Returns whether this holder created the directory. */
    boolean isCreator() {
        return creator;
    }

    /** Makes {@link #wasJoined} true, and then changes what {@link #readJoinSignal} gives each holder. */
    void announceJoin() throws IOException {
        var _ = joinMarker.createNewFile();
        for (Path holderPath : DirectoryListings.list(generation.resolve(HOLDERS), "")) {
            // Not Files.setLastModifiedTime, which opens the file and so would drop this process's lock on it.
            File lock = holderPath.toFile();
            var _ = lock.setLastModified(
                    Math.max(System.currentTimeMillis(), lock.lastModified() + SIGNAL_STEP_MILLIS));
        }
    }

    boolean wasJoined() {
        return joinMarker.exists();
    }

    /** Returns the modification time of this store's lock, to which all its holder links lead. */
    long readJoinSignal() {
        return holderLink.toFile().lastModified();
    }

    /** Removes this holder, and deletes the generation if it was the last. Idempotent. */
    void leave() {
        holderLink.toFile().delete();
        deleteIfNoHolders(generation);
    }

    /**
     * Returns the joined generation, which is {@code ownGeneration} under its new path if there was none. An attempt
     * fails if the generation that it finds has ended, which can happen any number of times while others open and close
     * the directory. Each attempt deletes what is left of an ended generation, so none waits for another process.
     */
    private static Path joinOrCreateGeneration(
            Path sharedPath, Path ownGeneration, String holderName, Runnable beforeAttempt) throws IOException {
        Path stagingDirectory = requireNonNull(ownGeneration.getParent());
        UserPrincipal user = Files.getOwner(stagingDirectory);
        List<Path> previousGenerations = List.of();
        int attemptsWithoutChange = 0;
        while (true) {
            beforeAttempt.run();
            try {
                Files.move(stagingDirectory, sharedPath, StandardCopyOption.ATOMIC_MOVE);
                return sharedPath.resolve(ownGeneration.getFileName());
            } catch (IOException e) {
                if (attemptsWithoutChange >= MAX_ATTEMPTS_WITHOUT_CHANGE) {
                    throw new IOException("Cannot join or replace the shared directory " + sharedPath + ": " + e, e);
                }
            }
            List<Path> generations = List.of();
            if (DirectoryListings.isDirectoryOf(user, sharedPath)) {
                generations = DirectoryListings.list(sharedPath, "");
            } else if (isForeign(user, sharedPath)) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        sharedPath + " is not this user's own directory, so this JVM keeps a private copy.");
                return ownGeneration;
            }
            for (Path generation : generations) {
                Path holderLink = generation.resolve(HOLDERS).resolve(holderName);
                // Only a holder prevents another user from taking the name, so check again after linking.
                if (!deleteIfNoHolders(generation)
                        && tryLink(holderLink, ScratchDirectory.getLockFile(stagingDirectory))
                        && DirectoryListings.isDirectoryOf(user, sharedPath)
                        && Files.exists(holderLink)) {
                    return generation;
                }
            }
            attemptsWithoutChange = generations.equals(previousGenerations) ? attemptsWithoutChange + 1 : 0;
            previousGenerations = generations;
        }
    }

    /** Returns whether {@code path} exists, and is anything but a directory that {@code user} owns. */
    private static boolean isForeign(UserPrincipal user, Path path) throws IOException {
        try {
            return !Files.getOwner(path, NOFOLLOW_LINKS).equals(user)
                    || !Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS)
                            .isDirectory();
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    private static boolean tryLink(Path holderLink, Path lock) throws IOException {
        try {
            Files.createLink(holderLink, lock);
            return true;
        } catch (NoSuchFileException generationEnded) {
            return false;
        }
    }

    private static boolean deleteIfNoHolders(Path generation) {
        Path holders = generation.resolve(HOLDERS);
        for (Path holderLink : DirectoryListings.list(holders, "")) {
            // A holder that left after the listing may rely on this call to delete the generation.
            if (!ScratchDirectory.isAbandoned(holderLink, holderLink) && Files.exists(holderLink)) {
                return false;
            }
            holderLink.toFile().delete();
        }
        if (!holders.toFile().delete() && !Files.notExists(holders)) {
            return false;
        }
        HostFolder.deleteTree(generation);
        requireNonNull(generation.getParent()).toFile().delete();
        return true;
    }
}

package io.piececast.spi.support;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;

/** Lists directories that other users and processes modify concurrently. Safe to use from any thread. */
public final class DirectoryListings {
    private static final System.Logger LOG = System.getLogger("io.piececast");

    private DirectoryListings() {}

    /**
     * Returns the entries that start with {@code prefix}, except links. Any of them, or the directory, may be deleted
     * concurrently.
     */
    public static List<Path> list(Path directory, String prefix) {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
            for (Path entry : stream) {
                if (getFileName(entry).startsWith(prefix) && !Files.isSymbolicLink(entry)) {
                    entries.add(entry);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.log(System.Logger.Level.TRACE, "Cannot list " + directory, e);
        }
        return entries;
    }

    /**
     * As {@link #list}, but only this user's directories, since another user could replace an entry during its
     * deletion.
     */
    public static List<Path> listOwn(Path directory, String prefix) {
        List<Path> entries = list(directory, prefix);
        if (entries.isEmpty()) {
            return entries;
        }
        try {
            // The user's name may be unknown, as in a container.
            Path probe = Files.createTempFile(directory, "piececast-", "");
            UserPrincipal user = Files.getOwner(probe);
            Files.delete(probe);
            entries.removeIf(entry -> !isDirectoryOf(user, entry));
            return entries;
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot write to " + directory, e);
            return List.of();
        }
    }

    /** Returns whether {@code path} is a directory that {@code user} owns, and not a link to one. */
    public static boolean isDirectoryOf(UserPrincipal user, Path path) {
        try {
            return Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(user)
                    && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS);
        } catch (IOException _) {
            return false;
        }
    }

    static String getFileName(Path entry) {
        return String.valueOf(entry.getFileName());
    }
}

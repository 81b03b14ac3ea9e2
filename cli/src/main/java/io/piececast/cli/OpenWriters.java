package io.piececast.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Finds another process that has one of some files open for writing, through Linux's {@code /proc}. It sees the processes
 * that this user may inspect, and none on other systems.
 */
final class OpenWriters {
    record OpenWriter(String pid, Path file) {}

    private static final Path PROC = Path.of("/proc");

    /** The columns of {@code /proc/PID/maps} are the addresses, permissions, offset, device, inode and path. */
    private static final int MAPS_COLUMN_COUNT = 6;

    /** Names are compared first, so that no unrelated file is accessed: it may be on a file system that hangs. */
    private final Map<Path, List<Path>> filesByName;

    OpenWriters(List<Path> files) {
        this.filesByName =
                files.stream().collect(Collectors.groupingBy(file -> Objects.requireNonNull(file.getFileName())));
    }

    Optional<OpenWriter> findAny() {
        String ownPid = Long.toString(ProcessHandle.current().pid());
        for (Path process : listEntries(PROC, "[0-9]*")) {
            String pid = String.valueOf(process.getFileName());
            Optional<Path> file = pid.equals(ownPid)
                    ? Optional.empty()
                    : findOpenFile(process).or(() -> findMappedFile(process));
            if (file.isPresent()) {
                return Optional.of(new OpenWriter(pid, file.get()));
            }
        }
        return Optional.empty();
    }

    /** The mode of a descriptor's link shows how the file was opened. */
    private Optional<Path> findOpenFile(Path process) {
        for (Path descriptor : listEntries(process.resolve("fd"), "*")) {
            try {
                for (Path file : filesByName.getOrDefault(
                        Files.readSymbolicLink(descriptor).getFileName(), List.of())) {
                    if (Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                                    .contains(PosixFilePermission.OWNER_WRITE)
                            && Files.isSameFile(descriptor, file)) {
                        return Optional.of(file);
                    }
                }
            } catch (IOException _) {
                // The descriptor was closed meanwhile.
            }
        }
        return Optional.empty();
    }

    /** A shared, writable mapping outlives its descriptor. */
    private Optional<Path> findMappedFile(Path process) {
        try {
            for (String line : Files.readAllLines(process.resolve("maps"), ISO_8859_1)) {
                String[] columns = line.contains(" rw-s ") ? line.split(" +", MAPS_COLUMN_COUNT) : new String[0];
                if (columns.length < MAPS_COLUMN_COUNT) {
                    continue;
                }
                Path name = Path.of(new String(columns[5].getBytes(ISO_8859_1), UTF_8))
                        .getFileName();
                for (Path file : filesByName.getOrDefault(name, List.of())) {
                    if (Long.toUnsignedString((Long) Files.getAttribute(file, "unix:ino"))
                            .equals(columns[4])) {
                        return Optional.of(file);
                    }
                }
            }
        } catch (IOException | InvalidPathException _) {
            // The process has ended or is another user's, or this locale cannot encode the name.
        }
        return Optional.empty();
    }

    private static List<Path> listEntries(Path directory, String glob) {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory, glob)) {
            stream.forEach(entries::add);
        } catch (IOException | DirectoryIteratorException _) {
            // The process has ended or is another user's, or this system has no /proc.
        }
        return entries;
    }
}

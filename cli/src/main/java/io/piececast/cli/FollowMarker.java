package io.piececast.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/**
 * A hidden file beside the copy of {@code get --follow}, by which the same command line recognizes that copy after a
 * restart. It identifies the copy by its creation time.
 */
final class FollowMarker {
    enum MarkerState {
        ABSENT,
        MATCHING,
        /** Another program has replaced the copy. */
        OUTDATED
    }

    private static final int MAX_BYTES = 256;

    private FollowMarker() {}

    static MarkerState readState(Path target) {
        Path marker = resolveMarker(target);
        try {
            if (!Files.isRegularFile(marker, NOFOLLOW_LINKS)
                    || Files.size(marker) > MAX_BYTES
                    || !Files.getOwner(marker, NOFOLLOW_LINKS).equals(Files.getOwner(target, NOFOLLOW_LINKS))) {
                return MarkerState.ABSENT;
            }
            return Files.readAllLines(marker).contains(readCreationTime(target))
                    ? MarkerState.MATCHING
                    : MarkerState.OUTDATED;
        } catch (IOException _) {
            return MarkerState.ABSENT;
        }
    }

    /** Call it before {@code staged} replaces {@code target}. It names both, so that it is right after a kill at any time. */
    static void write(Path staged, Path target, Path temporaryDirectory) throws IOException {
        List<String> lines = new ArrayList<>(List.of(readCreationTime(staged)));
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            lines.add(readCreationTime(target));
        }
        Path temporary = Files.createTempFile(temporaryDirectory, "marker", "");
        Files.write(temporary, lines, StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
        Files.move(temporary, resolveMarker(target), StandardCopyOption.ATOMIC_MOVE);
    }

    private static Path resolveMarker(Path target) {
        return PartialDirectory.resolveSibling(target, "follow");
    }

    private static String readCreationTime(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS)
                .creationTime()
                .toString();
    }
}

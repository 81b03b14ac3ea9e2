package io.piececast.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.piececast.cli.FollowMarker.MarkerState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Interprets the DEST of {@code get}: which path the copy takes, and whether it may replace what is there. Immutable. */
final class TargetSelector {
    record TargetOptions(boolean force, boolean noTargetDirectory, boolean follow) {}

    private final TargetOptions options;
    private final Path parentDirectory;
    private final @Nullable Path explicitTarget;

    /** As for {@code cp}, an existing directory is where the copy goes, and anything else is its name. */
    TargetSelector(String argument, TargetOptions options) {
        Path path = Path.of(argument);
        this.options = options;
        boolean isParent = !options.noTargetDirectory()
                && (argument.endsWith("/") || (Files.isDirectory(path) && !isFollowedDirectory(path)));
        this.parentDirectory = isParent ? path : Objects.requireNonNullElse(path.getParent(), Path.of("."));
        this.explicitTarget = isParent ? null : path;
        if (!Files.isDirectory(parentDirectory)) {
            throw new CommandException(parentDirectory
                    + (Files.exists(parentDirectory) ? " is not a directory." : " does not exist. Create it first."));
        }
        if (explicitTarget != null) {
            var _ = checkReplaceable(explicitTarget);
        }
    }

    /** Returns whether {@code path} ends in a name that a rename can replace. */
    static boolean hasFileName(Path path) {
        return !List.of("", ".", "..").contains(Objects.toString(path.getFileName(), ""));
    }

    static CommandException createExistsFailure(Path target) {
        return new CommandException(target + " exists. Name another path, or replace it with --force.");
    }

    boolean isFollowing() {
        return options.follow();
    }

    Path getParentDirectory() {
        return parentDirectory;
    }

    Path selectTarget(Path sourceName) {
        return explicitTarget != null ? explicitTarget : parentDirectory.resolve(sourceName);
    }

    /** Returns whether {@code target} exists, and throws if it does and may not be replaced. */
    boolean checkReplaceable(Path target) {
        if (!Files.exists(target, NOFOLLOW_LINKS)) {
            return false;
        }
        if (!options.force() && !(options.follow() && FollowMarker.readState(target) == MarkerState.MATCHING)) {
            throw createExistsFailure(target);
        }
        if (!Files.isRegularFile(target) && !Files.isDirectory(target) && !Files.isSymbolicLink(target)) {
            throw new CommandException(target + " is a device, a pipe or a socket. Name a file or a directory.");
        }
        return true;
    }

    /** Without this, a restart of {@code get --follow} would put a second copy into the first. */
    private boolean isFollowedDirectory(Path path) {
        MarkerState state = options.follow() && hasFileName(path) ? FollowMarker.readState(path) : MarkerState.ABSENT;
        if (state == MarkerState.OUTDATED) {
            throw new CommandException(path + " is no longer the copy that 'get --follow' left there. Pass --force and"
                    + " --no-target-directory to replace it, or name " + path + "/ to put the copy into it.");
        }
        return state == MarkerState.MATCHING;
    }
}

package io.piececast.files;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an archive is made of.
 *
 * @param paths the root; or, if there are several, the children of a root that exists only in the archive
 * @param rootName replaces the root's own name
 */
record SourceSpec(List<Path> paths, @Nullable Path rootName, ExcludeFilter excludes, boolean followLinks) {
    String describe() {
        return paths.size() <= 3
                ? paths.stream().map(Path::toString).collect(Collectors.joining(", "))
                : paths.getFirst() + " and " + (paths.size() - 1) + " more paths";
    }
}

package io.piececast.files;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/** Matches entries against the patterns of {@link SourceTree#withExcludes}. Immutable. */
final class ExcludeFilter {
    static final ExcludeFilter NONE = new ExcludeFilter(List.of(), List.of());

    private enum MatchScope {
        FILE_NAME,
        ANY_SUFFIX,
        FROM_ROOT
    }

    private record ExcludeRule(PathMatcher matcher, MatchScope scope, boolean isForDirectories) {
        boolean matches(Path treePath) {
            int nameCount = treePath.getNameCount();
            int firstStart = switch (scope) {
                case FILE_NAME -> nameCount - 1;
                case ANY_SUFFIX -> 0;
                case FROM_ROOT -> 1;
            };
            int lastStart = scope == MatchScope.FROM_ROOT ? 1 : nameCount - 1;
            for (int start = firstStart; start <= lastStart; start++) {
                if (matcher.matches(treePath.subpath(start, nameCount))) {
                    return true;
                }
            }
            return false;
        }
    }

    private final List<ExcludeRule> rules = new ArrayList<>();

    /** @throws IllegalArgumentException if a pattern is invalid */
    ExcludeFilter(List<String> patterns, List<Path> sources) {
        for (String pattern : patterns) {
            boolean isForDirectories = pattern.endsWith("/") || pattern.endsWith("/***");
            String glob = pattern.replaceFirst("/+(\\*\\*\\*)?$", "");
            if (glob.isEmpty()) {
                throw new IllegalArgumentException("The pattern '" + pattern + "' names no entry");
            }
            try {
                if (glob.startsWith("/") || glob.startsWith("./")) {
                    for (String relative : listAnchoredForms(glob, sources)) {
                        rules.add(new ExcludeRule(compileGlob(relative), MatchScope.FROM_ROOT, isForDirectories));
                    }
                } else {
                    boolean spansNames = glob.contains("/") || glob.contains("**");
                    rules.add(new ExcludeRule(
                            compileGlob(glob),
                            spansNames ? MatchScope.ANY_SUFFIX : MatchScope.FILE_NAME,
                            isForDirectories));
                    for (String relative : removeSourcePrefixes(glob, sources)) {
                        rules.add(new ExcludeRule(compileGlob(relative), MatchScope.FROM_ROOT, isForDirectories));
                    }
                }
            } catch (PatternSyntaxException e) {
                throw new IllegalArgumentException(
                        "The pattern '" + pattern + "' is invalid: " + e.getDescription(), e);
            }
        }
    }

    boolean isEmpty() {
        return rules.isEmpty();
    }

    /** @param treePath the path of an entry other than the root, starting with the root's name */
    boolean excludes(Path treePath, boolean isDirectory) {
        return rules.stream().anyMatch(rule -> (isDirectory || !rule.isForDirectories()) && rule.matches(treePath));
    }

    private static List<String> listAnchoredForms(String glob, List<Path> sources) {
        List<String> forms = removeSourcePrefixes(glob, sources);
        forms.add(glob.substring(glob.indexOf('/') + 1));
        return forms;
    }

    /** Users of tar start a pattern with the source's path, and users of rsync with a slash and its name. */
    private static List<String> removeSourcePrefixes(String glob, List<Path> sources) {
        List<String> forms = new ArrayList<>();
        for (Path source : sources) {
            Path absolute = source.toAbsolutePath().normalize();
            String name = absolute.getFileName() + "/";
            for (String prefix : List.of(source + "/", "./" + source + "/", absolute + "/", "/" + name)) {
                if (glob.startsWith(prefix)) {
                    forms.add((sources.size() > 1 ? name : "") + glob.substring(prefix.length()));
                }
            }
        }
        return forms;
    }

    /** Unlike in the JDK's syntax, braces are literal, and {@code [^a]} is a negation. */
    private static PathMatcher compileGlob(String glob) {
        return FileSystems.getDefault()
                .getPathMatcher(
                        "glob:" + glob.replaceAll("(?<!\\\\)[{}]", "\\\\$0").replaceAll("(?<!\\\\)\\[\\^", "[!"));
    }
}

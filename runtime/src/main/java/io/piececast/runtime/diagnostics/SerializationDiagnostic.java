package io.piececast.runtime.diagnostics;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the object that prevents a value's serialization, with the path to it and the usual fix.
 *
 * <p>Look for one after serialization has failed: the search runs the value's own {@code writeObject} and
 * {@code writeReplace} methods again, and takes time and memory in proportion to the number of its objects.
 */
public final class SerializationDiagnostic {
    private SerializationDiagnostic() {}

    /**
     * Describes the object nearest to {@code root} that Java serialization rejects, if there is one: its type, the path to
     * it with one step to a line, and advice. The length is bounded.
     */
    public static Optional<String> describe(@Nullable Object root) {
        if (root == null) {
            return Optional.empty();
        }
        ObjectGraphWalker walker = ObjectGraphWalker.create();
        return walker.findFirstFailure(root)
                .map(failure -> formatMessage(failure, ReferencePath.of(walker, root, failure.node())));
    }

    private static String formatMessage(ObjectGraphWalker.WriteFailure failure, ReferencePath referencePath) {
        Object offender = failure.node().object;
        Exception thrown = failure.thrown();
        String problem = ObjectDescriptions.describeType(offender)
                + (thrown == null
                        ? " is not serializable."
                        : " failed while it was written: " + ObjectDescriptions.truncate(thrown.toString()) + ".");
        String path = referencePath.lines().size() == 1
                ? " "
                : " It is reached through:\n    " + String.join("\n    -> ", referencePath.lines()) + "\n";
        return problem + path + FixSuggestions.suggestFix(offender, referencePath.lastKind());
    }
}

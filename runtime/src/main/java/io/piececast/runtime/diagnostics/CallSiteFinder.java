package io.piececast.runtime.diagnostics;

import java.util.HashSet;
import java.util.Set;

/** Finds the line of the user's code that called into Piececast. Thread-safe. */
public final class CallSiteFinder {
    private final Set<String> skippedClassNames = new HashSet<>();

    /** {@code libraryClasses} are those whose frames can be between the user's code and {@link #find}. */
    public CallSiteFinder(Class<?>... libraryClasses) {
        skippedClassNames.add(CallSiteFinder.class.getName());
        for (Class<?> type : libraryClasses) {
            skippedClassNames.add(type.getName());
        }
    }

    /** Returns the innermost frame outside the library's classes, as in {@code com.example.Job.run(Job.java:31)}. */
    public String find() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> !skippedClassNames.contains(frame.getClassName()))
                        .findFirst()
                        .map(frame -> frame.getClassName() + "." + frame.getMethodName() + "(" + frame.getFileName()
                                + ":" + frame.getLineNumber() + ")")
                        .orElse("an unknown call site"));
    }
}

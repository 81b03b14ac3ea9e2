package io.piececast.runtime.diagnostics;

import java.util.function.Supplier;

/** A reference from one object to another. The label is computed on demand, since few of a map's millions are ever shown. */
record ObjectReference(ReferenceKind kind, Supplier<String> label, Object value) {
    /** The kinds of reference that have their own suggested fix. */
    enum ReferenceKind {
        NONE,
        FIELD,
        ELEMENT,
        CAPTURED_VARIABLE,
        CAPTURED_THIS,
        RECEIVER,
        ENCLOSING_INSTANCE
    }

    String describe() {
        return label.get() + " (" + ObjectDescriptions.describe(value) + ")";
    }
}

package io.piececast.flink.jobs;

/** Stands for a native model: made from each version, and of no use once it is closed. */
public final class CloseableModel implements AutoCloseable {
    /** The label of rules from which no model can be made. */
    public static final String BROKEN = "broken";

    private final Journal journal;
    private final Rules rules;
    private volatile boolean closed;

    CloseableModel(Journal journal, Rules rules) {
        if (rules.label.equals(BROKEN)) {
            throw new IllegalArgumentException("These rules are broken");
        }
        this.journal = journal;
        this.rules = rules;
        journal.add("set-up", rules.label, 0, 0);
    }

    String label() {
        if (closed) {
            throw new IllegalStateException("The model '" + rules.label + "' was used after its close");
        }
        return rules.label;
    }

    @Override
    public void close() {
        closed = true;
        journal.add("closed", rules.label, 0, 0);
    }
}

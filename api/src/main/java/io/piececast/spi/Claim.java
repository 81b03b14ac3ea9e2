package io.piececast.spi;

/**
 * Selects the JVM of a host that performs a task for all of them. It is advisory and not a lock: a claim with no progress
 * for a second is taken over while its first holder may still be running, so the task must be idempotent. Safe to
 * use from any thread. No call waits for another JVM.
 */
public interface Claim {
    /** The claim on a task that no other JVM shares. */
    Claim UNCONTESTED = new Claim() {
        @Override
        public boolean tryTake() {
            return true;
        }

        @Override
        public void progress() {}

        @Override
        public boolean isOvertaken() {
            return false;
        }
    };

    /** Returns whether the caller should perform the task now. After false, it checks for the result and retries. */
    boolean tryTake();

    /** Reports progress. Cheap enough to call for each piece. */
    void progress();

    /** Lets another JVM take the claim at once, without waiting for the timeout. */
    default void release() {}

    /** Returns whether another JVM has taken the claim over and has made progress since. */
    boolean isOvertaken();
}

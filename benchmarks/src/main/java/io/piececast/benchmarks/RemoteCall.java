package io.piececast.benchmarks;

import java.io.Serializable;

/** Code that runs in another JVM. What it captures and returns must be serializable. */
@FunctionalInterface
public interface RemoteCall<T> extends Serializable {
    /** Runs in the other JVM. */
    T run() throws Exception;

    /** A call with no result. */
    @FunctionalInterface
    interface RemoteAction extends Serializable {
        /** Runs in the other JVM. */
        void perform() throws Exception;

        /** Returns this as a call. */
        default RemoteCall<Boolean> asCall() {
            return () -> {
                perform();
                return true;
            };
        }
    }
}

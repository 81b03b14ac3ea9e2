package io.piececast.tasks;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.UnaryOperator;

/**
 * What a task threw, in a form that always reaches the driver.
 *
 * @param serialized the exception, or an empty array if it cannot be serialized
 * @param snapshot its text and stack trace, used if the exception cannot be deserialized
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record TaskFailure(String worker, byte[] serialized, ExceptionSnapshot snapshot) implements Serializable {
    private static final int MAX_SERIALIZED_BYTES = 1 << 20;
    private static final int MAX_TEXT_LENGTH = 16 << 10;
    private static final int MAX_CAUSE_DEPTH = 16;

    /** Prints like the exception that it was copied from. */
    static final class ExceptionSnapshot extends RuntimeException {
        private static final long serialVersionUID = 1;

        ExceptionSnapshot(Throwable thrown, int remainingDepth) {
            super(
                    Ascii.truncate(describeSafely(thrown), MAX_TEXT_LENGTH, "..."),
                    remainingDepth == 0 || thrown.getCause() == null
                            ? null
                            : new ExceptionSnapshot(thrown.getCause(), remainingDepth - 1));
            setStackTrace(thrown.getStackTrace());
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // The message already starts with the real class.
        public String toString() {
            return String.valueOf(getMessage());
        }

        private static String describeSafely(Throwable thrown) {
            try {
                return thrown.toString();
            } catch (RuntimeException e) {
                return thrown.getClass().getName();
            }
        }
    }

    static TaskFailure of(Throwable thrown, String worker) {
        byte[] serialized;
        try {
            serialized = JavaSerialization.write(thrown, MAX_SERIALIZED_BYTES, object -> {});
        } catch (IOException | RuntimeException | StackOverflowError e) {
            serialized = new byte[0];
        }
        return new TaskFailure(worker, serialized, new ExceptionSnapshot(thrown, MAX_CAUSE_DEPTH));
    }

    Throwable deserializeException(ClassLoader loader) {
        try {
            return JavaSerialization.read(serialized, loader, UnaryOperator.identity());
        } catch (RuntimeException | LinkageError e) {
            return snapshot;
        }
    }
}

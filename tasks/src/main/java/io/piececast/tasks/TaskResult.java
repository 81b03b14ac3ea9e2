package io.piececast.tasks;

import com.google.common.collect.Iterators;
import io.piececast.SerializationException;
import io.piececast.runtime.concurrent.LargeStack;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The result of a successful task, and the wire format of every outcome: a status byte, which the driver checks without
 * deserializing, and then an object stream.
 *
 * @param reports one for each operator, null if it has no accumulator
 */
record TaskResult(List<Object> elements, List<OperatorExecution.@Nullable ProgressReport> reports) {
    private static final byte SUCCESS = 0;
    private static final byte FAILURE = 1;
    private static final byte SIZE_LIMIT_EXCEEDED = 2;

    /** Serialization overflowed the stack, as opposed to the task's own code, whose overflow is a task failure. */
    private static final class WriteOverflowException extends RuntimeException {
        private static final long serialVersionUID = 1;

        final SerializationException failure;

        WriteOverflowException(SerializationException failure) {
            this.failure = failure;
        }
    }

    /** Elements are written as they are computed, so that an endless result stops at the limit. */
    static byte[] ofSuccess(Iterator<?> elements, List<OperatorExecution> executions, long maxBytes)
            throws IOException {
        List<Object> computed = new ArrayList<>();
        Iterator<Object> recording = Iterators.transform(elements, element -> {
            computed.add(element);
            return element;
        });
        try {
            return encode(recording, executions, maxBytes);
        } catch (WriteOverflowException _) {
            return encodeOnLargeStack(computed, recording, executions, maxBytes);
        }
    }

    /** The task's code stays on this thread. The limit is checked each time that the element count has doubled. */
    private static byte[] encodeOnLargeStack(
            List<Object> computed, Iterator<Object> recording, List<OperatorExecution> executions, long maxBytes)
            throws IOException {
        try {
            while (true) {
                Iterators.advance(recording, computed.size());
                if (!recording.hasNext()) {
                    return LargeStack.WRITE.call(() -> encode(computed.iterator(), executions, maxBytes));
                }
                var _ = LargeStack.WRITE.call(() -> encode(computed.iterator(), List.of(), maxBytes));
            }
        } catch (WriteOverflowException e) {
            throw e.failure;
        }
    }

    private static byte[] encode(Iterator<?> elements, List<OperatorExecution> executions, long maxBytes)
            throws IOException {
        JavaSerialization.BoundedBuffer buffer = new JavaSerialization.BoundedBuffer(maxBytes);
        buffer.write(SUCCESS);
        ObjectOutputStream out = new ObjectOutputStream(buffer);
        while (elements.hasNext()) {
            Object element = elements.next();
            out.writeBoolean(true);
            write(out, element, "Cannot send a task's result to the driver");
        }
        out.writeBoolean(false);
        for (OperatorExecution execution : executions) {
            out.reset(); // An update must share no object with what the caller gets.
            write(out, execution.finish(), "Cannot send an accumulator's update to the driver");
        }
        out.flush();
        return buffer.toByteArray();
    }

    static byte[] ofFailure(TaskFailure failure) {
        byte[] encoded =
                SerializedValue.of(failure, "Cannot serialize a task's failure").bytes();
        return ByteBuffer.allocate(1 + encoded.length).put(FAILURE).put(encoded).array();
    }

    static byte[] ofSizeLimitExceeded() {
        return new byte[] {SIZE_LIMIT_EXCEEDED};
    }

    static boolean isSizeLimitExceeded(byte[] outcome) {
        return outcome[0] == SIZE_LIMIT_EXCEEDED;
    }

    /** Returns null if the task did not fail. */
    static @Nullable TaskFailure decodeFailure(byte[] outcome, ClassLoader loader) {
        return outcome[0] == FAILURE
                ? JavaSerialization.read(
                        Arrays.copyOfRange(outcome, 1, outcome.length), loader, UnaryOperator.identity())
                : null;
    }

    static TaskResult decode(byte[] bytes, int operatorCount, ClassLoader loader) {
        return LargeStack.READ.callWithFallback(() -> decodeOnThisThread(bytes, operatorCount, loader));
    }

    private static TaskResult decodeOnThisThread(byte[] bytes, int operatorCount, ClassLoader loader) {
        try {
            ObjectInputStream in = JavaSerialization.newObjectInput(
                    new ByteArrayInputStream(bytes, 1, bytes.length - 1), loader, UnaryOperator.identity());
            TaskResult outcome = new TaskResult(new ArrayList<>(), new ArrayList<>());
            while (in.readBoolean()) {
                outcome.elements.add(in.readObject());
            }
            while (outcome.reports.size() < operatorCount) {
                outcome.reports.add((OperatorExecution.ProgressReport) in.readObject());
            }
            return outcome;
        } catch (IOException | ClassNotFoundException e) {
            throw new SerializationException("The driver cannot deserialize a task's result: " + e, e);
        }
    }

    private static void write(ObjectOutputStream out, @Nullable Object value, String errorPrefix) {
        try {
            out.writeObject(value);
        } catch (IOException e) {
            throw SerializedValue.newSerializationException(errorPrefix, value, e);
        } catch (StackOverflowError e) {
            throw new WriteOverflowException(SerializedValue.newSerializationException(errorPrefix, value, e));
        }
    }
}

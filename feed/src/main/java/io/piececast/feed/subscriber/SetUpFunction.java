package io.piececast.feed.subscriber;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import io.piececast.FeedSetUp;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A named set-up function. Two of them match if they have the same name, code and captured state. Immutable. */
public final class SetUpFunction {
    private final String name;
    private final FeedSetUp<?, ?> function;
    private final String implementationName;
    private final List<@Nullable Object> capturedState = new ArrayList<>();

    /** Null if the state is not serializable. */
    private final byte @Nullable [] serializedState;

    public SetUpFunction(String name, FeedSetUp<?, ?> function) {
        this.name = name;
        this.function = function;
        // Each call site, and each deserialized copy, has its own lambda class, so compare the target method instead.
        if (findSerialForm(function) instanceof SerializedLambda lambda) {
            implementationName =
                    lambda.getImplClass() + "." + lambda.getImplMethodName() + lambda.getImplMethodSignature();
            for (int index = 0; index < lambda.getCapturedArgCount(); index++) {
                capturedState.add(lambda.getCapturedArg(index));
            }
        } else {
            implementationName = function.getClass().getName();
            capturedState.add(function);
        }
        serializedState = serialize(capturedState);
    }

    /** @throws BroadcastException if the function throws or returns null */
    @SuppressWarnings("unchecked") // The handle's type parameter guarantees it.
    Object apply(Object value) {
        try {
            return requireNonNull(((FeedSetUp<Object, ?>) function).apply(value), "it returned null");
        } catch (Exception | Error e) {
            throw new BroadcastException("The set-up function '" + name + "' failed: " + e, e);
        }
    }

    boolean matches(SetUpFunction other) {
        return name.equals(other.name)
                && implementationName.equals(other.implementationName)
                && ((serializedState != null && Arrays.equals(serializedState, other.serializedState))
                        || capturedState.equals(other.capturedState));
    }

    private static @Nullable Object findSerialForm(Object function) {
        List<Object> forms = new ArrayList<>();
        try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected @Nullable Object replaceObject(Object form) {
                forms.add(form);
                return null;
            }
        }) {
            out.writeObject(function);
            return forms.getFirst();
        } catch (IOException _) {
            return null;
        }
    }

    private static byte @Nullable [] serialize(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        } catch (IOException _) {
            return null;
        }
        return bytes.toByteArray();
    }
}

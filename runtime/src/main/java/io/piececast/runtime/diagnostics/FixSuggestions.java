package io.piececast.runtime.diagnostics;

import io.piececast.NonBroadcastable;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

/** The usual fix for an object that is not serializable. */
final class FixSuggestions {
    private FixSuggestions() {}

    static String suggestFix(Object offender, ObjectReference.ReferenceKind kind) {
        if (offender instanceof NonBroadcastable nonBroadcastable) {
            return nonBroadcastable.broadcastAdvice();
        }
        return switch (kind) {
            case CAPTURED_THIS ->
                "A lambda that uses a field or an instance method captures its whole owner. Copy the field to a local"
                        + " variable and use that, or make the method static.";
            case ENCLOSING_INSTANCE ->
                "An inner or anonymous class holds its enclosing instance. Use a static nested class, a record or a"
                        + " lambda.";
            case RECEIVER ->
                "A method reference such as System.out::println captures the object before the colons. Write a lambda"
                        + " that looks up or creates that object where it runs.";
            case FIELD -> suggestForType(offender) + " If the field is not needed there, mark it transient.";
            case NONE, ELEMENT, CAPTURED_VARIABLE -> suggestForType(offender);
        };
    }

    private static String suggestForType(Object offender) {
        return switch (offender) {
            case Serializable _ ->
                "Fix its writeObject or writeReplace method, or send the data that it was created from.";
            case Object _
            when LambdaInfo.isLambda(offender) ->
                "A lambda is serializable only if its interface is. Use one that extends Serializable, or cast it, as"
                        + " in (Runnable & Serializable) () -> ...";
            case BaseStream<?, ?> _, Iterator<?> _ ->
                "A stream or an iterator is a computation in progress, not data. Collect it first, as with toList().";
            case Thread _, Executor _, Future<?> _, ThreadLocal<?> _ ->
                "Threads and their work belong to one JVM. Send the result, or start them where they are used.";
            case AutoCloseable _ ->
                "An open socket, file or connection belongs to one process. Send its address or its content, and"
                        + " open it where it is used.";
            case Optional<?> _ -> "Send what the Optional holds, or null.";
            case Path _ -> "Send the path as a String.";
            default -> suggestForClass(offender, offender.getClass());
        };
    }

    private static String suggestForClass(Object offender, Class<?> type) {
        if (type.getName().endsWith("Logger")) {
            return "Keep a logger in a static field, which is not sent.";
        }
        if (type.getName().startsWith("org.apache.avro.")) {
            return "Avro's generic data has its own encoding. Send the schema's JSON and the bytes that a"
                    + " GenericDatumWriter writes, and decode them where they are used.";
        }
        if (ObjectDescriptions.isJdkClass(type)) {
            return offender instanceof Collection<?>
                            || offender instanceof Map<?, ?>
                            || offender instanceof Map.Entry<?, ?>
                    ? "Views such as keySet(), values(), subList() and a map's entries are not serializable. Copy it first, as"
                            + " into an ArrayList, a HashMap or a SimpleEntry."
                    : "Send the data that it is created from, and create it where it is used.";
        }
        return type.isAnonymousClass() || (type.isMemberClass() && !Modifier.isStatic(type.getModifiers()))
                ? "Make it a static nested class that implements Serializable: an inner class also holds its"
                        + " enclosing instance."
                : "If the class is yours, make it implement Serializable. Otherwise send its data, as bytes or text in its"
                        + " library's own encoding, and rebuild it where it is used.";
    }
}

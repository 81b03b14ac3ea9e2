package io.piececast.flink;

import java.lang.reflect.Field;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** Finds the context that has a task's timers and settings. */
final class RuntimeContexts {
    private RuntimeContexts() {}

    /** Flink wraps the context of asynchronous and CEP functions, and offers no way to the one inside. */
    static StreamingRuntimeContext unwrapStreamingContext(RuntimeContext context) {
        if (context instanceof StreamingRuntimeContext streaming) {
            return streaming;
        }
        for (Field field : context.getClass().getDeclaredFields()) {
            if (field.getType() == RuntimeContext.class && field.trySetAccessible()) {
                try {
                    return unwrapStreamingContext((RuntimeContext) field.get(context));
                } catch (IllegalAccessException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
        throw new IllegalArgumentException("A side input needs the context of a DataStream function, and not a "
                + context.getClass().getName() + ". Pass what getRuntimeContext() returns.");
    }
}

package io.piececast.tasks;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The operators that every task of a job runs. It avoids Java serialization, since each task decodes it again.
 *
 * @param n the element count of {@code take} and {@code top}
 */
@SuppressWarnings("EnumOrdinal") // The driver and its workers run the same jar.
record JobPlan(List<Step> steps, int n, long maxResultBytes) {
    /** The closure is empty, a serialized closure, or the serialized handle of a broadcast that holds one. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Step(OperatorType type, byte[] closure) {}

    byte[] encode() {
        int stepBytes = steps.stream()
                .mapToInt(step -> 1 + Integer.BYTES + step.closure.length)
                .sum();
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + Long.BYTES + stepBytes);
        out.putInt(n).putLong(maxResultBytes);
        for (Step step : steps) {
            out.put((byte) step.type.ordinal()).putInt(step.closure.length).put(step.closure);
        }
        return out.array();
    }

    static JobPlan decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        JobPlan plan = new JobPlan(new ArrayList<>(), in.getInt(), in.getLong());
        while (in.hasRemaining()) {
            Step step = new Step(OperatorType.values()[in.get()], new byte[in.getInt()]);
            in.get(step.closure);
            plan.steps.add(step);
        }
        return plan;
    }
}

package io.piececast.table;

import io.piececast.spi.FormatProvider;
import io.piececast.testkit.ValueFormatContract;
import java.time.Duration;
import java.util.List;

class ChangesFormatTest extends ValueFormatContract {
    @Override
    protected FormatProvider provider() {
        return new ChangesFormatProvider();
    }

    @Override
    protected List<Object> samples() {
        return List.of(
                new TableChanges<>(),
                new TableChanges<>().remove(7L),
                new TableChanges<>().remove(new byte[] {1}).put(new byte[] {2}, new float[] {3}),
                new TableChanges<>().putAll(TableSamples.strings(300)).remove("key 4"),
                new TableChanges<>(new TableSamples.DurationValueCodec()).put(1, Duration.ZERO));
    }
}

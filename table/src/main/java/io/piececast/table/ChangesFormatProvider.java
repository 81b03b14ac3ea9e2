package io.piececast.table;

import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;

/** The format {@code table-changes}, for {@link TableChanges}. */
public final class ChangesFormatProvider implements FormatProvider {
    @Override
    public String name() {
        return "table-changes";
    }

    @Override
    public ValueFormat create(PluginContext context) {
        return new ChangesFormat();
    }
}

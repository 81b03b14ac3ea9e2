package io.piececast.table;

import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;

/** The format {@code table}, for a {@link BroadcastTable}. */
public final class TableFormatProvider implements FormatProvider {
    @Override
    public String name() {
        return "table";
    }

    @Override
    public ValueFormat create(PluginContext context) {
        return new TableFormat();
    }
}

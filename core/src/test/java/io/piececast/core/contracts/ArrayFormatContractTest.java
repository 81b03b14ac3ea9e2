package io.piececast.core.contracts;

import io.piececast.core.format.ArrayFormat;
import io.piececast.spi.FormatProvider;
import io.piececast.testkit.ValueFormatContract;

class ArrayFormatContractTest extends ValueFormatContract {
    @Override
    protected FormatProvider provider() {
        return new ArrayFormat();
    }
}

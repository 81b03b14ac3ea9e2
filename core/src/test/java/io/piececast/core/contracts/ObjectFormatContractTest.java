package io.piececast.core.contracts;

import io.piececast.runtime.plugin.ObjectFormat;
import io.piececast.spi.FormatProvider;
import io.piececast.testkit.ValueFormatContract;

class ObjectFormatContractTest extends ValueFormatContract {
    @Override
    protected FormatProvider provider() {
        return new ObjectFormat();
    }
}

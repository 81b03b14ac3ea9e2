package io.piececast.core.contracts;

import io.piececast.runtime.plugin.NoCodec;
import io.piececast.spi.CodecProvider;
import io.piececast.testkit.CodecContract;

class NoCodecContractTest extends CodecContract {
    @Override
    protected CodecProvider provider() {
        return new NoCodec();
    }
}

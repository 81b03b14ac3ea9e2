package io.piececast.examples.plugins;

import io.piececast.spi.CodecProvider;
import io.piececast.testkit.CodecContract;

class DeflateCodecTest extends CodecContract {
    @Override
    protected CodecProvider provider() {
        return new DeflateCodecProvider();
    }
}

package io.piececast.core.contracts;

import io.piececast.core.serializer.JavaSerializerProvider;
import io.piececast.spi.SerializerProvider;
import io.piececast.testkit.SerializerContract;

class JavaSerializerTest extends SerializerContract {
    @Override
    protected SerializerProvider provider() {
        return new JavaSerializerProvider();
    }
}

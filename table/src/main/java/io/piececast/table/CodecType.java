package io.piececast.table;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A key or a value that the user's codec encodes. */
final class CodecType<T> extends DataType<T> {
    private final Object codec;
    private final String interfaceName;
    private final Function<T, byte[]> encoder;
    private final Function<byte[], T> decoder;

    private CodecType(Object codec, String interfaceName, Function<T, byte[]> encoder, Function<byte[], T> decoder) {
        super(Object.class, FieldEncoding.VARIABLE);
        this.codec = codec;
        this.interfaceName = interfaceName;
        this.encoder = encoder;
        this.decoder = decoder;
    }

    static <K> DataType<K> ofKeys(KeyCodec<K> codec) {
        return new CodecType<K>(codec, "KeyCodec", codec::encode, codec::decode);
    }

    static <V> DataType<V> ofValues(ValueCodec<V> codec) {
        return new CodecType<V>(codec, "ValueCodec", codec::encode, codec::decode);
    }

    @Override
    void write(T value, ByteSink out) {
        out.putBytes(encode(value));
    }

    @Override
    byte[] encode(T value) {
        return requireResult(encoder.apply(value), "encode");
    }

    @Override
    T read(MemorySegment bytes, long offset, int length) {
        return requireResult(decoder.apply(Segments.copyToArray(bytes, offset, length)), "decode");
    }

    @Override
    TypeDescriptor describe() {
        return TypeDescriptor.of(TypeDescriptor.Kind.CODEC, codec.getClass().getName());
    }

    @Override
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {
        definitions.add(codec);
    }

    @Override
    boolean isCanonical() {
        return false;
    }

    @Override
    Object contentKey(T value) {
        return value.getClass().isArray() ? ByteBuffer.wrap(encode(value)) : value;
    }

    private <R> R requireResult(@Nullable R result, String methodName) {
        if (result == null) {
            throw new NullPointerException(interfaceName + "." + methodName + "() returned null");
        }
        return result;
    }
}

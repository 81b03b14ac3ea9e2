package io.piececast.serializer.fst;

import io.piececast.spi.support.FilterChecker;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTClazzInfo;
import org.nustaq.serialization.FSTConfiguration;
import org.nustaq.serialization.FSTObjectInput;
import org.nustaq.serialization.FSTObjectOutput;
import org.nustaq.serialization.FSTObjectSerializer;

/** FST's decoder for one value, which applies a deserialization filter. */
@SuppressWarnings("rawtypes") // FST's signatures.
final class FilteringInput extends FSTObjectInput {
    private final Set<Class<?>> checkedClasses;
    private final FilterChecker checker;
    private long depth;

    FilteringInput(FSTConfiguration configuration, Set<Class<?>> checkedClasses, @Nullable ObjectInputFilter filter) {
        super(configuration);
        this.checkedClasses = checkedClasses;
        this.checker = new FilterChecker(filter, () -> getCodec().getInputPos());
    }

    @Nullable
    Object decode(byte[] bytes) throws IOException, ClassNotFoundException {
        resetForReuseUseArray(bytes);
        try {
            return readObjectInternal((Class[]) null);
        } catch (IllegalAccessException | InstantiationException e) {
            throw new IOException(e);
        }
    }

    @Override
    public @Nullable Object readObjectWithHeader(FSTClazzInfo.FSTFieldInfo field) throws Exception {
        checker.countReference();
        if (!checker.hasFilter()) {
            return super.readObjectWithHeader(field);
        }
        boolean isBackReference = isBackReferenceNext();
        Object value = super.readObjectWithHeader(field);
        // FST reads back references, enums and some boxes without any of the methods that call enterObject().
        if (value != null && (isBackReference || !(value instanceof String))) {
            checker.checkClass(
                    value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass(), depth + 1);
        }
        return value;
    }

    @Override
    public FSTClazzInfo readClass() throws IOException, ClassNotFoundException {
        FSTClazzInfo info = super.readClass();
        if (!checkedClasses.contains(info.getClazz())) {
            checker.checkClass(info.getClazz(), depth + 1);
        }
        return info;
    }

    @Override
    protected Object instantiateAndReadNoSer(
            Class type, FSTClazzInfo info, FSTClazzInfo.FSTFieldInfo field, int position) throws Exception {
        enterObject(type);
        Object value = super.instantiateAndReadNoSer(type, info, field, position);
        depth--;
        return value;
    }

    @Override
    protected Object instantiateAndReadWithSer(
            Class type,
            FSTObjectSerializer serializer,
            FSTClazzInfo info,
            FSTClazzInfo.FSTFieldInfo field,
            int position)
            throws Exception {
        enterObject(type);
        if (type == ArrayList.class || type == HashMap.class || type == HashSet.class) {
            checker.checkSize(type, peekLength(), depth);
        }
        Object value = super.instantiateAndReadWithSer(type, serializer, info, field, position);
        depth--;
        return value;
    }

    @Override
    protected Object readArrayNoHeader(FSTClazzInfo.FSTFieldInfo field, int position, Class type) throws Exception {
        enterObject(type);
        checker.checkSize(type, peekLength(), depth);
        Object array = super.readArrayNoHeader(field, position, type);
        depth--;
        return array;
    }

    private void enterObject(Class<?> type) throws InvalidClassException {
        depth++;
        checker.checkClass(type, depth);
    }

    private boolean isBackReferenceNext() throws IOException {
        int position = getCodec().getInputPos();
        byte tag = getCodec().readFByte();
        getCodec().moveTo(position);
        return tag == FSTObjectOutput.HANDLE;
    }

    private int peekLength() throws IOException {
        int position = getCodec().getInputPos();
        int length = readFInt();
        getCodec().moveTo(position);
        return length;
    }
}

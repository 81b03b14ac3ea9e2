package io.piececast.serializer.fst;

import io.piececast.spi.PlainClass;
import java.io.IOException;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTBasicObjectSerializer;
import org.nustaq.serialization.FSTClazzInfo;
import org.nustaq.serialization.FSTObjectInput;
import org.nustaq.serialization.FSTObjectOutput;

/** Builds a record with its canonical constructor; FST would try to set its fields. */
@SuppressWarnings("rawtypes") // FST's signatures.
final class RecordSerializer extends FSTBasicObjectSerializer {
    private final PlainClass plain;

    RecordSerializer(PlainClass plain) {
        this.plain = plain;
    }

    @Override
    public void writeObject(
            FSTObjectOutput out, Object value, FSTClazzInfo info, FSTClazzInfo.FSTFieldInfo referrer, int position)
            throws IOException {
        for (Field field : plain.fields()) {
            try {
                if (field.getType().isPrimitive()) {
                    // Not boxed, or the filter would see the wrapper class.
                    out.writeLong(PlainClass.bits(field, value));
                } else {
                    out.writeObject(field.get(value));
                }
            } catch (IllegalAccessException e) {
                throw new IOException(e);
            }
        }
    }

    @Override
    public Object instantiate(
            Class type, FSTObjectInput in, FSTClazzInfo info, FSTClazzInfo.FSTFieldInfo referrer, int position)
            throws Exception {
        long[] primitives = new long[plain.fields().size()];
        @Nullable Object[] references = new Object[primitives.length];
        for (int i = 0; i < primitives.length; i++) {
            if (plain.fields().get(i).getType().isPrimitive()) {
                primitives[i] = in.readLong();
            } else {
                references[i] = in.readObjectInternal((Class[]) null);
            }
        }
        return plain.newRecord(primitives, references);
    }
}

package io.piececast.serializer.fory;

import io.piececast.serializer.fory.ValidatingSerializer.ReferenceVisitor;
import io.piececast.spi.PlainClass;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.lang.reflect.Field;
import org.apache.fory.config.Config;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.exception.ForyException;
import org.apache.fory.serializer.Serializer;
import org.jspecify.annotations.Nullable;

/** Writes a record's fields, as the JDK does. Fory would call its accessors, which may return other values. */
final class ForyRecordSerializer extends Serializer<Object> {
    private final PlainClass plain;
    private final Field[] fields;

    @SuppressWarnings("unchecked") // It gets only instances of this class.
    ForyRecordSerializer(Config config, PlainClass plain) {
        super(config, (Class<Object>) plain.type());
        this.plain = plain;
        this.fields = plain.fields().toArray(Field[]::new);
    }

    @Override
    public void write(WriteContext context, Object record) {
        try {
            for (Field field : fields) {
                if (field.getType().isPrimitive()) {
                    context.writeTaggedInt64(PlainClass.bits(field, record));
                } else if (field.getType() == String.class) {
                    context.writeStringRef((String) field.get(record));
                } else {
                    context.writeRef(field.get(record));
                }
            }
        } catch (IllegalAccessException e) {
            throw new ForyException(e);
        }
    }

    @Override
    public Object read(ReadContext context) {
        long[] primitives = new long[fields.length];
        @Nullable Object[] references = new Object[fields.length];
        for (int i = 0; i < fields.length; i++) {
            Class<?> fieldType = fields[i].getType();
            if (fieldType.isPrimitive()) {
                primitives[i] = context.readTaggedInt64();
            } else {
                references[i] = fieldType == String.class ? context.readStringRef() : context.readRef();
            }
        }
        try {
            return plain.newRecord(primitives, references);
        } catch (InvalidObjectException e) {
            throw new ForyException(e);
        }
    }

    void visitReferences(Object record, ReferenceVisitor visitor) throws IOException {
        try {
            for (Field field : fields) {
                if (!field.getType().isPrimitive()) {
                    visitor.visit(field.get(record));
                }
            }
        } catch (IllegalAccessException e) {
            throw new IOException(e);
        }
    }
}

package io.piececast.serializer.fory;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.PlainClass;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.util.Collection;
import java.util.Map;
import org.apache.fory.Fory;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.exception.ForyException;
import org.apache.fory.reflect.FieldAccessor;
import org.apache.fory.reflect.ObjectInstantiators.ParentNoArgCtrInstantiator;
import org.apache.fory.resolver.ClassResolver;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.ArraySerializers.ObjectArraySerializer;
import org.apache.fory.serializer.EnumSerializer;
import org.apache.fory.serializer.ObjectSerializer;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.type.Descriptor;
import org.jspecify.annotations.Nullable;

/** Decorates Fory's serializer for one class with calls to an {@link ObjectValidator}. */
@SuppressWarnings({"unchecked", "rawtypes"}) // Each delegate gets only instances of its class.
final class ValidatingSerializer extends Serializer<Object> {
    /** Receives the references of an object. */
    interface ReferenceVisitor {
        void visit(@Nullable Object reference) throws IOException;
    }

    private final TypeResolver resolver;
    private final ObjectValidator validator;
    private final @Nullable Serializer builtIn;
    private final boolean sizePrefixed;

    /** Created at first use, since Fory also requests serializers for the declared types of fields that are null. */
    private @Nullable Serializer delegate;

    private FieldAccessor[] referenceFields = {};

    private ValidatingSerializer(
            TypeResolver resolver, Class<?> type, @Nullable Serializer<?> builtIn, ObjectValidator validator) {
        super(resolver.getConfig(), (Class) type, resolver.getConfig().trackingRef() && !type.isEnum(), false);
        this.sizePrefixed = Object[].class.isAssignableFrom(type) || ForyAllowList.isContainer(type);
        this.resolver = resolver;
        this.builtIn = builtIn;
        this.validator = validator;
    }

    /** Decorates the serializer of every class, whether Fory has registered it or meets it later. */
    static void install(Fory fory, ObjectValidator validator) {
        ClassResolver resolver = (ClassResolver) fory.getTypeResolver();
        for (Class type : resolver.getRegisteredClasses()) {
            if (!type.isPrimitive() && !ForyAllowList.isScalar(type)) {
                Serializer<?> builtIn = resolver.getSerializer(type, false);
                resolver.setSerializer(type, new ValidatingSerializer(resolver, type, builtIn, validator));
            }
        }
        fory.registerSerializerFactory((_, type) -> new ValidatingSerializer(resolver, type, null, validator));
    }

    @Override
    public void write(WriteContext context, Object value) {
        try {
            Serializer serializer = getDelegate();
            // Fory trusts a field's type arguments.
            validator.enterObject(this, type.cast(value));
            serializer.write(context, value);
            validator.exitObject(this, value);
        } catch (IOException e) {
            throw new ForyException(e);
        }
    }

    @Override
    public Object read(ReadContext context) {
        try {
            Serializer serializer = getDelegate();
            validator.enterObject(this, null);
            Object value = serializer.read(context);
            validator.exitObject(this, value);
            return value;
        } catch (IOException e) {
            throw new ForyException(e);
        } catch (IllegalArgumentException e) {
            // Fory's message for a missing enum constant lacks the class.
            throw new ForyException(new InvalidObjectException(type.getTypeName() + ": " + e.getMessage(), e));
        }
    }

    /** Returns whether the encoding of an instance starts with its element count. */
    boolean isSizePrefixed() {
        return sizePrefixed;
    }

    /** Passes the elements or the reference fields of {@code value} to {@code visitor}. */
    void visitReferences(Object value, ReferenceVisitor visitor) throws IOException {
        if (delegate instanceof ForyRecordSerializer record) {
            record.visitReferences(value, visitor);
        } else if (delegate instanceof ObjectSerializer) {
            for (FieldAccessor field : referenceFields) {
                visitor.visit(field.getObject(value));
            }
        } else if (value instanceof Object[] array) {
            for (Object element : array) {
                visitor.visit(element);
            }
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                visitor.visit(entry.getKey());
                visitor.visit(entry.getValue());
            }
        } else if (value instanceof Collection<?> collection) {
            for (Object element : collection) {
                visitor.visit(element);
            }
        }
    }

    private Serializer getDelegate() throws IOException {
        if (delegate == null) {
            validator.checkClass(type);
            delegate = createDelegate();
        }
        return delegate;
    }

    private Serializer createDelegate() {
        if (type.isEnum()) {
            return new EnumSerializer(resolver.getConfig(), (Class) type);
        }
        if (Object[].class.isAssignableFrom(type)) {
            Serializer serializer = new ObjectArraySerializer(resolver, type);
            // That constructor has registered its serializer in place of this one.
            resolver.setSerializer(type, this);
            return serializer;
        }
        PlainClass plain = PlainClass.of(type).orElse(null);
        if (plain == null) {
            Serializer hashTable = HashTableSerializers.create(resolver, type);
            return hashTable != null ? hashTable : requireNonNull(builtIn);
        }
        if (type.isRecord()) {
            return new ForyRecordSerializer(resolver.getConfig(), plain);
        }
        referenceFields = plain.fields().stream()
                .filter(field -> !field.getType().isPrimitive())
                .map(FieldAccessor::createAccessor)
                .toArray(FieldAccessor[]::new);
        try {
            // Fory's default instantiator would run the class's own no-argument constructor.
            return new ObjectSerializer<>(resolver, type, true, new ParentNoArgCtrInstantiator<>(type));
        } finally {
            // This static cache holds the class softly, and so would retain its loader.
            Descriptor.clearDescriptorCache();
        }
    }
}

package io.piececast.table;

import static java.util.Objects.requireNonNull;

import io.piececast.table.TypeDescriptor.Kind;
import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Creates the {@link DataType} of a table's keys or values from this JVM's classes, and matches it with the descriptor of
 * a table that was written elsewhere. Every method throws {@link IllegalArgumentException} for a type that is
 * unsupported or that does not match.
 */
final class TypeResolver {
    /**
     * Where a type occurs.
     *
     * @param component the innermost record component, or null outside a record
     * @param typeArguments the types of the innermost record's type variables
     */
    private record Site(@Nullable Declaration component, Map<Type, BoundType> typeArguments, int depth) {
        static final Site ROOT = new Site(null, Map.of(), 0);

        Site nested() {
            return new Site(component, typeArguments, depth + 1);
        }
    }

    private record Declaration(RecordComponent local, TypeDescriptor.@Nullable Member stored) {
        String name() {
            return local.getDeclaringRecord().getName() + "." + local.getName();
        }
    }

    /** A type argument, which may refer to the type variables of the record that declares it. */
    private record BoundType(Type type, Map<Type, BoundType> typeArguments) {}

    private final EntryPart part;
    private final Collection<Object> definitions;
    /** If false, a descriptor gives only the inferred types, and records get the layout of this JVM's classes. */
    private final boolean keepsStoredLayout;

    private Class<?> rootClass = Object.class;

    private TypeResolver(EntryPart part, Collection<Object> definitions, boolean keepsStoredLayout) {
        this.part = part;
        this.definitions = definitions;
        this.keepsStoredLayout = keepsStoredLayout;
    }

    static <K> DataType<K> ofKeys(Class<K> type) {
        return new TypeResolver(EntryPart.KEY, List.of(), false).resolveRoot(type, null);
    }

    static <V> DataType<V> ofValues(Class<V> type) {
        return new TypeResolver(EntryPart.VALUE, List.of(), false).resolveRoot(type, null);
    }

    /** Returns the type of a new table, from its first key or value. */
    static <T> DataType<T> fromInstance(EntryPart part, Object instance) {
        return new TypeResolver(part, List.of(), false).resolveRoot(BuiltInTypes.classOf(instance), null);
    }

    /** Returns the type that reads bytes of the type {@code stored}. */
    static DataType<Object> forReading(EntryPart part, TypeDescriptor stored, Collection<Object> definitions) {
        TypeResolver resolver = new TypeResolver(part, definitions, true);
        return resolver.resolveRoot(resolver.findClass(stored), stored);
    }

    /** Returns the type that writes all components of this JVM's classes, with the inferred types of {@code stored}. */
    static <T> DataType<T> forWriting(EntryPart part, TypeDescriptor stored, Collection<Object> definitions) {
        TypeResolver resolver = new TypeResolver(part, definitions, false);
        return resolver.resolveRoot(resolver.findClass(stored), stored);
    }

    /** Returns the type of a list of rows. If {@code rowType} is null, the first row sets it. */
    static <V> DataType<List<V>> ofRows(@Nullable DataType<V> rowType) {
        DataType<Object> row = new InferredType(
                rowType == null ? null : castType(rowType), instance -> fromInstance(EntryPart.VALUE, instance));
        return castType(new SequenceType(List.class, row));
    }

    private <T> DataType<T> resolveRoot(Class<?> type, @Nullable TypeDescriptor stored) {
        rootClass = type;
        DataType<?> resolved = resolveConcrete(type, stored, Site.ROOT);
        if (part == EntryPart.KEY && resolved.encoding.width() == 0) {
            throw newUnsupportedException(type, Site.ROOT, ", which has no data");
        }
        return castType(resolved);
    }

    private DataType<Object> resolve(Type type, @Nullable TypeDescriptor stored, Site site) {
        TypeDescriptor known = stored == null || stored.kind() == Kind.UNKNOWN ? null : stored;
        if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0], known, site);
        }
        BoundType argument = site.typeArguments().get(type);
        if (argument != null) {
            return resolve(argument.type(), known, new Site(site.component(), argument.typeArguments(), site.depth()));
        }
        if (type == Object.class || type instanceof TypeVariable) {
            return new InferredType(
                    known == null ? null : castType(resolveConcrete(findClass(known), known, site)),
                    instance -> castType(resolveConcrete(BuiltInTypes.classOf(instance), null, site)));
        }
        return castType(resolveConcrete(type, known, site));
    }

    private DataType<?> resolveConcrete(Type type, @Nullable TypeDescriptor stored, Site site) {
        if (stored != null && stored.kind() == Kind.CODEC) {
            return findCodec(stored);
        }
        Class<?> rawClass = getRawClass(type);
        if (site.depth() >= TypeDescriptor.MAX_DEPTH) {
            throw newUnsupportedException(
                    rawClass, site, ", which is recursive or nested more than " + TypeDescriptor.MAX_DEPTH + " deep");
        }
        DataType<?> leaf = rawClass.isEnum() ? new EnumType<>(rawClass) : BuiltInTypes.findByClass(rawClass);
        if (leaf != null) {
            checkMatches(stored, leaf.describe().kind(), leaf.describe().name(), site);
            return leaf;
        }
        if (rawClass.isRecord()) {
            checkMatches(stored, Kind.RECORD, rawClass.getName(), site);
            return resolveRecord(type, rawClass, stored, site);
        }
        if (rawClass.isArray()) {
            checkMatches(stored, Kind.ARRAY, null, site);
            Type element =
                    type instanceof GenericArrayType array ? array.getGenericComponentType() : rawClass.componentType();
            return new SequenceType(rawClass, resolve(element, getMemberType(stored, 0), site.nested()));
        }
        if (isBetween(rawClass, List.class, ArrayList.class)) {
            checkMatches(stored, Kind.LIST, null, site);
            return new SequenceType(List.class, resolveArgument(type, 0, stored, site));
        }
        boolean isSet = isBetween(rawClass, Set.class, LinkedHashSet.class);
        if (!isSet && !isBetween(rawClass, Map.class, LinkedHashMap.class)) {
            throw newUnsupportedException(rawClass, site, "");
        }
        if (part == EntryPart.KEY) {
            throw newUnsupportedException(rawClass, site, ", whose equal values may differ in order");
        }
        checkMatches(stored, isSet ? Kind.SET : Kind.MAP, null, site);
        DataType<Object> first = resolveArgument(type, 0, stored, site);
        return isSet ? new SequenceType(Set.class, first) : new MapType(first, resolveArgument(type, 1, stored, site));
    }

    private DataType<Object> resolveArgument(Type type, int index, @Nullable TypeDescriptor stored, Site site) {
        Type argument =
                type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[index] : Object.class;
        return resolve(argument, getMemberType(stored, index), site.nested());
    }

    private DataType<?> resolveRecord(Type type, Class<?> recordClass, @Nullable TypeDescriptor stored, Site site) {
        Map<Type, BoundType> typeArguments = new HashMap<>();
        if (type instanceof ParameterizedType generic) {
            for (int i = 0; i < generic.getActualTypeArguments().length; i++) {
                typeArguments.put(
                        recordClass.getTypeParameters()[i],
                        new BoundType(generic.getActualTypeArguments()[i], site.typeArguments()));
            }
        }
        Map<String, TypeDescriptor.Member> storedMembers = new LinkedHashMap<>();
        if (stored != null) {
            stored.members().forEach(member -> storedMembers.put(member.name(), member));
        }
        Map<String, RecordType.Component> components = new LinkedHashMap<>();
        for (RecordComponent local : recordClass.getRecordComponents()) {
            TypeDescriptor.Member member = storedMembers.get(local.getName());
            Declaration declaration = new Declaration(local, member);
            if (member != null
                    && local.getType().isPrimitive()
                    && member.encoding().isNullable()) {
                throw newIncompatibleException(declaration);
            }
            DataType<Object> componentType = resolve(
                    local.getGenericType(),
                    member == null ? null : member.type(),
                    new Site(declaration, typeArguments, site.depth() + 1));
            components.put(
                    local.getName(),
                    new RecordType.Component(local.getName(), components.size(), local.getAccessor(), componentType));
        }
        List<RecordType.StoredComponent> layout = new ArrayList<>();
        if (stored != null && keepsStoredLayout) {
            for (TypeDescriptor.Member member : storedMembers.values()) {
                if (part == EntryPart.KEY && !components.containsKey(member.name())) {
                    throw new IllegalArgumentException("The table's keys have the component " + recordClass.getName()
                            + "." + member.name() + ", which this JVM's class lacks, so it cannot tell them apart");
                }
                layout.add(new RecordType.StoredComponent(member.encoding(), components.get(member.name())));
            }
        } else {
            for (RecordType.Component component : components.values()) {
                FieldEncoding field = component.type().encoding;
                boolean hasNullFlag =
                        field.isFixed() && !component.accessor().getReturnType().isPrimitive();
                layout.add(new RecordType.StoredComponent(new MemberEncoding(field, hasNullFlag), component));
            }
        }
        RecordType<?> recordType = new RecordType<>(recordClass, List.copyOf(components.values()), layout);
        // A record with an array needs its own equals to compare the content, as a table does.
        if (part == EntryPart.KEY && declaresEquals(recordClass) && !recordType.containsArrays()) {
            throw newUnsupportedException(recordClass, site, ", which has its own equals()");
        }
        return recordType;
    }

    /** Returns the class of a type that no component declares. */
    private Class<?> findClass(TypeDescriptor stored) {
        Class<?> found = switch (stored.kind()) {
            case SCALAR -> BuiltInTypes.findClass(stored.name());
            case LIST -> List.class;
            case SET -> Set.class;
            case MAP -> Map.class;
            case CODEC, UNKNOWN -> Object.class;
            case ARRAY ->
                stored.name().equals(Object.class.getName())
                        ? Object[].class
                        : findClass(stored.memberType(0)).arrayType();
            case ENUM, RECORD -> findDefinedClass(stored.name());
        };
        if (found == null) {
            throw new IllegalArgumentException(
                    "The table holds the type " + stored + ", which this JVM's classes do not declare");
        }
        return found;
    }

    private @Nullable Class<?> findDefinedClass(String name) {
        for (Object definition : definitions) {
            if (definition instanceof Class<?> type && type.getName().equals(name)) {
                return type;
            }
        }
        return null;
    }

    private DataType<?> findCodec(TypeDescriptor stored) {
        for (Object definition : definitions) {
            if (part == EntryPart.KEY && definition instanceof KeyCodec<?> codec) {
                return CodecType.ofKeys(codec);
            }
            if (part == EntryPart.VALUE && definition instanceof ValueCodec<?> codec) {
                return CodecType.ofValues(codec);
            }
        }
        throw new IllegalArgumentException("The table does not include its " + stored);
    }

    private void checkMatches(@Nullable TypeDescriptor stored, Kind kind, @Nullable String name, Site site) {
        if (stored == null || (stored.kind() == kind && (name == null || name.equals(stored.name())))) {
            return;
        }
        Declaration component = site.component();
        throw component != null
                ? newIncompatibleException(component)
                : new IllegalArgumentException("The table's " + part.noun + "s have the type " + stored + " of kind "
                        + stored.kind() + ", but this JVM's class is of kind " + kind);
    }

    private static IllegalArgumentException newIncompatibleException(Declaration component) {
        TypeDescriptor.Member stored = requireNonNull(component.stored());
        Class<?> builtIn = stored.type().kind() == Kind.SCALAR
                ? BuiltInTypes.findClass(stored.type().name())
                : null;
        String storedName = builtIn == null
                ? stored.type().toString()
                : stored.encoding().isNullable()
                        ? builtIn.getTypeName()
                        : MethodType.methodType(builtIn).unwrap().returnType().getTypeName();
        return new IllegalArgumentException("The component " + component.name() + " has the type " + storedName
                + " in the table, but " + component.local().getGenericType().getTypeName()
                + " in this JVM. Keep a component's type, or give the new one another name");
    }

    private IllegalArgumentException newUnsupportedException(Class<?> type, Site site, String reason) {
        Declaration component = site.component();
        return new IllegalArgumentException("A table's " + part.noun + "s cannot hold the type " + type.getTypeName()
                + (component == null ? "" : " of " + component.name()) + reason + ". " + part.describeCodec(rootClass));
    }

    /** The compiler makes a record's implicit {@code equals} final. */
    private static boolean declaresEquals(Class<?> recordClass) {
        try {
            return !Modifier.isFinal(
                    recordClass.getMethod("equals", Object.class).getModifiers());
        } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
        }
    }

    private static boolean isBetween(Class<?> type, Class<?> supertype, Class<?> subtype) {
        return supertype.isAssignableFrom(type) && type.isAssignableFrom(subtype);
    }

    private static @Nullable TypeDescriptor getMemberType(@Nullable TypeDescriptor stored, int index) {
        return stored == null ? null : stored.memberType(index);
    }

    private static Class<?> getRawClass(Type type) {
        return switch (type) {
            case Class<?> rawClass -> rawClass;
            case ParameterizedType generic -> getRawClass(generic.getRawType());
            case GenericArrayType array ->
                getRawClass(array.getGenericComponentType()).arrayType();
            case TypeVariable<?> variable -> getRawClass(variable.getBounds()[0]);
            default -> Object.class;
        };
    }

    @SuppressWarnings("unchecked") // A type checks each value against its class before it writes it.
    private static <T> DataType<T> castType(DataType<?> type) {
        return (DataType<T>) type;
    }
}

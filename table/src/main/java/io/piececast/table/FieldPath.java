package io.piececast.table;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The route from a value to one of its components, perhaps through nested records. Immutable. */
final class FieldPath {
    /** For each record on the route, the encodings of its stored components up to the one that the route takes. */
    final MemberEncoding[][] steps;

    final DataType<Object> type;
    /** False if the last step ends at a record that does not store the next component, which then has its default. */
    final boolean isStored;
    /** Whether that default is zero, and not null. */
    final boolean defaultsToZero;

    private FieldPath(List<MemberEncoding[]> steps, DataType<Object> type, boolean isStored, boolean defaultsToZero) {
        this.steps = steps.toArray(new MemberEncoding[0][]);
        this.type = type;
        this.isStored = isStored;
        this.defaultsToZero = defaultsToZero;
    }

    /** {@code path} is names of components, joined by dots. */
    static FieldPath resolve(DataType<Object> valueType, String path) {
        List<MemberEncoding[]> steps = new ArrayList<>();
        DataType<Object> type = valueType;
        boolean isStored = true;
        boolean defaultsToZero = false;
        for (String name : path.split("\\.", -1)) {
            if (!(type instanceof RecordType<?> recordType)) {
                throw new IllegalArgumentException(
                        "There is no field '" + path + "': " + type.describe() + " is not a record.");
            }
            RecordType.Component component = findComponent(recordType, name, path);
            if (isStored) {
                MemberEncoding[] step = findStep(recordType, component);
                isStored = step != null;
                defaultsToZero = component.defaultValue() != null;
                if (step != null) {
                    steps.add(step);
                }
            }
            type = component.type().unwrap();
        }
        return new FieldPath(steps, type, isStored, defaultsToZero);
    }

    private static RecordType.Component findComponent(RecordType<?> type, String name, String path) {
        return type.components.stream()
                .filter(component -> component.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no field '" + path + "': "
                        + type.javaClass.getName() + " has the components "
                        + type.components.stream()
                                .map(RecordType.Component::name)
                                .toList() + "."));
    }

    private static MemberEncoding @Nullable [] findStep(RecordType<?> type, RecordType.Component component) {
        List<MemberEncoding> encodings = new ArrayList<>();
        for (RecordType.StoredComponent stored : type.storedComponents) {
            encodings.add(stored.encoding());
            if (stored.component() == component) {
                return encodings.toArray(new MemberEncoding[0]);
            }
        }
        return null;
    }
}

package io.piececast.serializer.fory;

import io.piececast.spi.support.FilterQuery;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.fory.context.ReadContext;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.serializer.collection.CollectionSerializer;
import org.apache.fory.serializer.collection.MapSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Fory's serializers for hash tables, with the capacity that the JDK gives a copy. Fory uses the size as the capacity,
 * which changes the iteration order, and often costs a rehash.
 */
@SuppressWarnings({"unchecked", "rawtypes"}) // Fory's signatures.
final class HashTableSerializers {
    private HashTableSerializers() {}

    /** Returns null if {@code type} is not one of the four hash tables. */
    static @Nullable Serializer create(TypeResolver resolver, Class<?> type) {
        if (type == HashMap.class || type == LinkedHashMap.class) {
            return createForMap(resolver, type, type == HashMap.class ? HashMap::new : LinkedHashMap::new);
        }
        if (type == HashSet.class || type == LinkedHashSet.class) {
            return createForSet(resolver, type, type == HashSet.class ? HashSet::new : LinkedHashSet::new);
        }
        return null;
    }

    private static Serializer createForMap(TypeResolver resolver, Class mapType, IntFunction<Map> factory) {
        return new MapSerializer<Map>(resolver, mapType) {
            @Override
            public Map newMap(ReadContext context, boolean entryReadAlwaysAdvances) {
                int size = readMapSize(context, context.getBuffer(), entryReadAlwaysAdvances);
                setNumElements(size);
                Map map = factory.apply(FilterQuery.getBackingArrayLength(mapType, size));
                context.reference(map);
                return map;
            }
        };
    }

    private static Serializer createForSet(TypeResolver resolver, Class setType, IntFunction<Collection> factory) {
        return new CollectionSerializer<Collection>(resolver, setType) {
            @Override
            public Collection newCollection(ReadContext context, boolean elementReadAlwaysAdvances) {
                int size = readCollectionSize(context, context.getBuffer(), elementReadAlwaysAdvances);
                setNumElements(size);
                Collection set = factory.apply(FilterQuery.getBackingArrayLength(setType, size));
                context.reference(set);
                return set;
            }
        };
    }
}

package io.piececast.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A list of {@link SerializerSample}s. A serializer may reject those that are not required. */
abstract class SampleCorpus {
    final List<SerializerSample> samples = new ArrayList<>();

    final <T extends @Nullable Object> void add(String name, Supplier<T> factory) {
        add(name, factory, _ -> null);
    }

    final <T extends @Nullable Object> void add(String name, Supplier<T> factory, Function<T, @Nullable Object> probe) {
        samples.add(SerializerSample.of(name, factory, probe, true));
    }

    final <T extends @Nullable Object> void require(String name, Supplier<T> factory) {
        require(name, factory, _ -> null);
    }

    final <T extends @Nullable Object> void require(
            String name, Supplier<T> factory, Function<T, @Nullable Object> probe) {
        samples.add(SerializerSample.of(name, factory, probe, false));
    }
}

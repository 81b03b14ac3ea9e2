package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.piececast.SerializationException;
import io.piececast.spi.Serializer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One value of the serializers' corpus.
 *
 * @param probe returns state that the serialized form omits, such as a transient field
 * @param mayBeRejected whether a descriptive rejection is acceptable instead of a correct copy
 */
record SerializerSample(
        String name,
        Supplier<@Nullable Object> factory,
        Function<Object, @Nullable Object> probe,
        boolean mayBeRejected) {

    @SuppressWarnings("unchecked") // A copy has the type of its original.
    static <T extends @Nullable Object> SerializerSample of(
            String name, Supplier<T> factory, Function<T, @Nullable Object> probe, boolean mayBeRejected) {
        return new SerializerSample(name, factory::get, value -> probe.apply((T) value), mayBeRejected);
    }

    /** Fails unless {@code serializer} matches the JDK's copy, or rejects the value with a descriptive message. */
    void verify(Serializer serializer) throws IOException, ClassNotFoundException {
        Object original = factory.get();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            serializer.write(original, bytes);
        } catch (SerializationException rejection) {
            assertTrue(mayBeRejected, () -> "%s must not be rejected: %s".formatted(name, rejection));
            assertThat(rejection.getMessage())
                    .as("the rejection of %s, which must name a class and an alternative", name)
                    .containsAnyOf(SerialForm.of(original).classes().toArray(String[]::new))
                    .contains("piececast.serializer");
            return;
        }
        Object actual = serializer.read(
                new ByteArrayInputStream(bytes.toByteArray()), getClass().getClassLoader(), null);
        Object expected = JdkSerializer.openCopy(original).readObject();
        SerialForm.of(actual).assertSameAs(SerialForm.of(expected), name);
        if (actual != null && expected != null) {
            assertThat(probe.apply(actual))
                    .as("how the copy of %s behaves", name)
                    .isEqualTo(probe.apply(expected));
        }
    }
}

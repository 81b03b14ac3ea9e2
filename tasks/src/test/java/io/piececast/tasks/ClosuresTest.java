package io.piececast.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.SerializationException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ClosuresTest {
    private final String prefix = "a";

    @Test
    void checkReturnsASerializableClosure() {
        String local = prefix;
        Closures.Mapper<String, String> closure = text -> local + text;
        assertThat(Closures.check(closure)).isSameAs(closure);
    }

    @Test
    void checkExplainsACapturedOwnerInAClosureOfAnyType() {
        assertThatThrownBy(() -> Closures.check((Supplier<String> & Serializable) () -> prefix + this))
                .isInstanceOf(SerializationException.class)
                .hasMessageContainingAll("ClosuresTest.java:", "captured this", "local variable");
    }

    @Test
    void checkExplainsACaptureThatOverflowsEveryStack() {
        Object captured = new StackOverflowingValue();
        assertThatThrownBy(() -> Closures.check((Closures.Filter<Object>) x -> x == captured))
                .hasMessageContaining("too deeply");
    }

    private static final class StackOverflowingValue implements Serializable {
        private static final long serialVersionUID = 1;

        private void writeObject(ObjectOutputStream out) {
            throw new StackOverflowError();
        }
    }
}

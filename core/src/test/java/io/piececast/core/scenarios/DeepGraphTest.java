package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.SerializationException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Values that are nested deeper than a default stack allows. */
class DeepGraphTest extends ScenarioSupport {
    private static final class PathVertex implements Serializable {
        private static final long serialVersionUID = 1;
        PathVertex next;
    }

    /** Overflows any stack, without the time that filling a large one takes. */
    private static final class StackOverflowValue implements Serializable {
        private static final long serialVersionUID = 1;

        private void writeObject(ObjectOutputStream out) {
            throw new StackOverflowError();
        }
    }

    private static PathVertex createPath(int vertexCount) {
        PathVertex first = new PathVertex();
        for (int index = 1; index < vertexCount; index++) {
            PathVertex previous = new PathVertex();
            previous.next = first;
            first = previous;
        }
        return first;
    }

    @Test
    void aHundredThousandLinkedVerticesRoundTrip() {
        BroadcastManager origin = open();

        PathVertex vertex =
                resolveAt(open(), origin.broadcast(createPath(100_000))).value();

        int vertexCount = 1;
        for (; vertex.next != null; vertexCount++) {
            vertex = vertex.next;
        }
        assertThat(vertexCount).isEqualTo(100_000);
        assertThat(origin.broadcasts()).hasSize(1);
    }

    @Test
    void aValueThatOverflowsTheLargeStackIsRejectedAndStoresNothing() {
        BroadcastManager origin = open();

        assertThatThrownBy(() -> origin.broadcast(List.of(randomBytes(MIB), new StackOverflowValue())))
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining("nested too deeply");
        assertThat(getStoredBytes(origin)).isZero();
    }

    @Test
    void aDeepValueWhoseMonitorTheCallerHoldsFailsInsteadOfHanging() {
        BroadcastManager origin = open();
        Collection<PathVertex> value = Collections.synchronizedCollection(List.of(createPath(20_000)));

        synchronized (value) {
            assertThatThrownBy(() -> origin.broadcast(value)).hasMessageContaining("holds a lock");
        }
    }
}

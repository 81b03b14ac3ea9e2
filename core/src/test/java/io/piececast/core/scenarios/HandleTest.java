package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandleTest extends ScenarioSupport {
    @Test
    void idsStartAtZeroInEachManagerAndDoNotCollide() {
        BroadcastManager first = open();
        BroadcastManager second = open();
        BroadcastManager receiver = open();
        List<Broadcast<String>> handles = List.of(first.broadcast("a"), first.broadcast("b"), second.broadcast("c"));

        assertThat(handles).extracting(Broadcast::id).containsExactly(0L, 1L, 0L);
        assertThat(handles)
                .extracting(handle -> resolveAt(receiver, handle).value())
                .containsExactly("a", "b", "c");
        assertThat(handles.get(0)).isNotEqualTo(handles.get(2)).isEqualTo(resolveAt(receiver, handles.get(0)));
    }

    @Test
    void aRestartedOriginRejectsTokensOfThePreviousProcess() {
        BroadcastManager previous = open();
        String staleToken = previous.broadcast("before").token();
        previous.close();
        Broadcast<String> fresh =
                open("bind.port=" + TokenEditor.getOrigin(staleToken).getPort()).broadcast("after");
        BroadcastManager receiver = open();

        assertThatThrownBy(receiver.resolve(staleToken)::value)
                .isInstanceOf(FetchException.class)
                .hasMessageContaining("restarted");
        assertThat(resolveAt(receiver, fresh).value()).isEqualTo("after");
    }

    @Test
    void aHandleIsUnderOneKibEvenWithTheLongestHostName() throws IOException {
        Broadcast<byte[]> handle = open("advertised.host=" + "h".repeat(253)).broadcast(randomBytes(4 * MIB));

        assertThat(serialize(handle).length).isLessThan(KIB);
        assertThat(serializeWithKryo(handle).length).isLessThan(KIB);
        assertThat(handle.token()).matches("[\\w-]+");
        assertThat(handle).hasToString("Broadcast(0)");
    }

    @Test
    void aCopyInTheOriginsJvmUsesTheOriginsManager() throws Exception {
        BroadcastManager origin = open();
        Broadcast<List<String>> handle = origin.broadcast(List.of("Oslo"));

        assertThat(((Broadcast<?>) deserialize(serialize(handle))).value()).isSameAs(handle.value());
        assertThat(deserializeWithKryo(serializeWithKryo(handle)).value()).isSameAs(handle.value());
        assertThat(getCounter(origin, Counter.BYTES_SENT)).isZero();
    }

    @Test
    void aCopyInAnotherJvmIsLazyAndNeedsNoSetUp() throws Exception {
        BroadcastManager origin = open();
        Broadcast<String> inner = origin.broadcast("inner");
        Broadcast<List<Broadcast<String>>> outer = origin.broadcast(List.of(inner));
        byte[] kryoBytes = serializeWithKryo(outer);
        RemoteJvm other = launchJvm();

        other.run(() -> {
            for (Broadcast<?> copy : List.of(outer, deserializeWithKryo(kryoBytes))) {
                assertThat(copy.id()).isEqualTo(1);
                assertThat(copy.isValid()).isTrue();
                assertThat(copy.token()).isEqualTo(outer.token());
            }
            assertThat(getLibraryThreads()).isEmpty();
        });
        assertThat(getCounter(origin, Counter.CONTROL_BYTES)).isZero();

        other.run(() -> {
            assertThat(deserializeWithKryo(kryoBytes).value()).isSameAs(outer.value());
            assertThat(outer.value().get(0).value()).isEqualTo("inner");
            deserializeWithKryo(kryoBytes).destroy(true);
        });
        assertThat(outer.isValid()).isFalse();
        assertThat(inner.isValid()).isTrue();
    }

    private static Kryo createKryo() {
        Kryo kryo = new Kryo();
        kryo.register(Broadcast.class, new FieldSerializer<>(kryo, Broadcast.class));
        return kryo;
    }

    private static byte[] serializeWithKryo(Broadcast<?> handle) {
        Output out = new Output(4 * KIB);
        createKryo().writeObject(out, handle);
        return out.toBytes();
    }

    private static Broadcast<?> deserializeWithKryo(byte[] bytes) {
        return createKryo().readObject(new Input(bytes), Broadcast.class);
    }
}

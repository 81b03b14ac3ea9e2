package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.Lifetime;
import java.lang.ref.WeakReference;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReachabilityTest extends ScenarioSupport {
    @Test
    void onlyAWhileReachableBroadcastWithNoHandleAndNoTokenIsCleanedUp() throws Exception {
        BroadcastManager origin = open();
        origin.broadcast("standalone", Lifetime.UNTIL_DESTROYED, "standalone");
        String token =
                origin.broadcast("token", Lifetime.WHILE_REACHABLE, "token").token();
        Broadcast<String> held = origin.broadcast("held", Lifetime.WHILE_REACHABLE, "held");
        Broadcast<byte[]> dropped = origin.broadcast(randomBytes(MIB), Lifetime.WHILE_REACHABLE, "dropped");
        byte[] serialized = serialize(dropped);
        RemoteJvm receiver = launchJvm();
        receiver.run(() -> assertIsRandom((byte[]) ((Broadcast<?>) deserialize(serialized)).value(), MIB));
        assertThat(dropped.isValid()).isTrue();

        dropped = null;
        awaitRemainingBroadcasts(origin, "standalone", "token", "held");
        receiver.run(() -> {
            waitUntil(() ->
                    assertThat(getStoredBytes(BroadcastManager.getDefault())).isZero());
            assertThatThrownBy(((Broadcast<?>) deserialize(serialized))::value)
                    .hasMessageContaining("collection of its last handle");
        });
        assertThat(held.value()).isEqualTo("held");
        assertThat(origin.resolve(token).value()).isEqualTo("token");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBroadcastKeepsTheHandlesInsideItUntilItIsDestroyed(boolean sameManager) {
        BroadcastManager origin = open();
        BroadcastManager outerManager = sameManager ? origin : open();
        Broadcast<List<Broadcast<String>>> outer = outerManager.broadcast(
                List.of(origin.broadcast("inner", Lifetime.WHILE_REACHABLE, "inner")),
                Lifetime.UNTIL_DESTROYED,
                "outer");
        origin.broadcast("unreachable", Lifetime.WHILE_REACHABLE, "unreachable");

        awaitRemainingBroadcasts(origin, sameManager ? new String[] {"inner", "outer"} : new String[] {"inner"});
        assertThat(outer.value().get(0).value()).isEqualTo("inner");
        resolveAt(open(), outer).destroy(true);
        awaitRemainingBroadcasts(origin);
    }

    @Test
    void aCollectedBroadcastReleasesTheHandlesInsideIt() {
        BroadcastManager origin = open();
        assertThat(origin.broadcast(
                                List.of(origin.broadcast("inner", Lifetime.WHILE_REACHABLE, "inner")),
                                Lifetime.WHILE_REACHABLE,
                                "outer")
                        .value()
                        .get(0)
                        .value())
                .isEqualTo("inner");

        awaitRemainingBroadcasts(origin);
    }

    @Test
    void aDeserializedCopyAtTheOriginCountsAsAHandle() throws Exception {
        BroadcastManager origin = open();
        Broadcast<String> handle = origin.broadcast("value", Lifetime.WHILE_REACHABLE, "copied");
        Broadcast<?> copy = (Broadcast<?>) deserialize(serialize(handle));
        assertThat(copy).isEqualTo(handle);
        handle = null;
        origin.broadcast("unreachable", Lifetime.WHILE_REACHABLE, "unreachable");

        awaitRemainingBroadcasts(origin, "copied");
        assertThat(copy.value()).isEqualTo("value");
    }

    @Test
    void anOrphanIsDroppedOnceNoHandleHoldsIt() throws Exception {
        RemoteJvm origin = launchJvm();
        BroadcastManager receiver = open("orphan.timeout=100ms");
        RecordingListener events = RecordingListener.attachTo(receiver);
        Broadcast<byte[]> held = receiver.resolve(origin.broadcastRandomBytes(MIB));
        assertIsRandom(held.value(), MIB);
        WeakReference<Object> orphan = new WeakReference<>(
                receiver.resolve(origin.broadcastRandomBytes(MIB)).value());

        origin.kill();
        awaitCollection(orphan);
        assertThat(events.awaitEvent(BroadcastEvent.Type.EVICTED).id().number()).isOne();
        assertThat(receiver.broadcasts()).extracting(info -> info.id().number()).containsExactly(0L);
        assertIsRandom(held.value(), MIB);
        held = null;
        gcUntil(() -> assertThat(getStoredBytes(receiver)).isZero());
    }

    private static void awaitRemainingBroadcasts(BroadcastManager origin, String... callSites) {
        gcUntil(() -> assertThat(origin.broadcasts())
                .extracting(BroadcastInfo::createdAt)
                .containsExactlyInAnyOrder(callSites));
    }
}

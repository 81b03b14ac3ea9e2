package io.piececast.core.swarm.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class OverlayTopologyTest {
    private final OverlayTopology topology = new OverlayTopology(new SplittableRandom(1));

    /** The graph as the receivers know it from what they were sent. */
    private final Map<UUID, Set<UUID>> edges = new HashMap<>();

    @Test
    void aSmallSwarmIsACompleteGraph() {
        addReceivers(0, 5);
        assertThat(edges.values())
                .allSatisfy(neighbours -> assertThat(neighbours).hasSize(4));
    }

    @Test
    void aLargeSwarmIsRegularWithAShortDiameter() {
        addReceivers(0, 500);
        assertThat(edges.values())
                .allSatisfy(neighbours -> assertThat(neighbours).hasSize(OverlayTopology.DEGREE));
        Set<UUID> reached = new HashSet<>(Set.of(createId(0)));
        for (int hop = 0; hop < 5; hop++) {
            List.copyOf(reached).forEach(id -> reached.addAll(edges.get(id)));
        }
        assertThat(reached).hasSize(500);
    }

    @Test
    void theNextReceiverTakesTheEdgesOfOneThatLeft() {
        addReceivers(0, 50);
        topology.remove(createId(20));
        addReceivers(50, 51);
        assertThat(edges.get(createId(50))).isEqualTo(edges.get(createId(20)));
    }

    @Test
    void aSampleExcludesTheRequesterAndRemovedReceivers() {
        addReceivers(0, 4);
        topology.remove(createId(1));
        assertThat(topology.sampleContacts(createId(2)))
                .extracting(PeerContact::nodeId)
                .containsExactlyInAnyOrder(createId(0), createId(3));
    }

    private void addReceivers(int from, int to) {
        for (int number = from; number < to; number++) {
            UUID id = createId(number);
            edges.put(id, new HashSet<>());
            PeerContact contact = new PeerContact(id, InetSocketAddress.createUnresolved("unused", 1));
            for (PeerContact neighbour : topology.add(contact, this::removeEdge)) {
                edges.get(id).add(neighbour.nodeId());
                edges.get(neighbour.nodeId()).add(id);
            }
        }
    }

    private void removeEdge(UUID later, UUID earlier) {
        assertThat(later).isGreaterThan(earlier);
        assertThat(edges.get(later).remove(earlier) && edges.get(earlier).remove(later))
                .isTrue();
    }

    private static UUID createId(int number) {
        return new UUID(0, number);
    }
}

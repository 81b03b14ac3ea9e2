package io.piececast.core.swarm.policy;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A random regular graph of the receivers. A joining receiver replaces random edges (a, b) with (a, new) and (new, b).
 * Equal degrees matter, since every uplink must be busy to match the origin's rate.
 */
public final class OverlayTopology {
    public static final int DEGREE = 8;

    private static final int MAX_ATTEMPTS = 64;

    private static final class Vertex {
        final PeerContact contact;
        final long joinOrder;
        final List<Vertex> neighbours = new ArrayList<>();

        Vertex(PeerContact contact, long joinOrder) {
            this.contact = contact;
            this.joinOrder = joinOrder;
        }
    }

    private final List<Vertex> vertices = new ArrayList<>();
    private final RandomGenerator random;
    private long joinCount;

    public OverlayTopology(RandomGenerator random) {
        this.random = random;
    }

    /**
     * Adds a receiver, and returns its neighbours.
     *
     * @param onEdgeRemoved receives the ids of each replaced edge, first the end that joined later and so dialed it
     */
    public List<PeerContact> add(PeerContact contact, BiConsumer<UUID, UUID> onEdgeRemoved) {
        Vertex added = new Vertex(contact, joinCount++);
        for (Vertex vertex : vertices) {
            if (vertex.neighbours.size() < DEGREE && added.neighbours.size() < DEGREE) {
                addEdge(added, vertex);
            }
        }
        for (int attempt = 0;
                attempt < MAX_ATTEMPTS && vertices.size() > DEGREE && added.neighbours.size() + 2 <= DEGREE;
                attempt++) {
            Vertex first = chooseRandom(vertices);
            Vertex second = chooseRandom(first.neighbours);
            if (!added.neighbours.contains(first) && !added.neighbours.contains(second) && second != added) {
                first.neighbours.remove(second);
                second.neighbours.remove(first);
                addEdge(added, first);
                addEdge(added, second);
                Vertex later = first.joinOrder > second.joinOrder ? first : second;
                onEdgeRemoved.accept(later.contact.nodeId(), (later == first ? second : first).contact.nodeId());
            }
        }
        vertices.add(added);
        return added.neighbours.stream().map(vertex -> vertex.contact).toList();
    }

    public void remove(UUID nodeId) {
        for (Iterator<Vertex> iterator = vertices.iterator(); iterator.hasNext(); ) {
            Vertex vertex = iterator.next();
            if (vertex.contact.nodeId().equals(nodeId)) {
                vertex.neighbours.forEach(neighbour -> neighbour.neighbours.remove(vertex));
                iterator.remove();
            }
        }
    }

    /** Returns up to {@link #DEGREE} other receivers, and adds no edge. */
    public List<PeerContact> sampleContacts(UUID excludedId) {
        int start = random.nextInt(Math.max(1, vertices.size()));
        return IntStream.range(0, vertices.size())
                .mapToObj(offset -> vertices.get((start + offset) % vertices.size()).contact)
                .filter(contact -> !contact.nodeId().equals(excludedId))
                .limit(DEGREE)
                .toList();
    }

    private Vertex chooseRandom(List<Vertex> candidates) {
        return candidates.get(random.nextInt(candidates.size()));
    }

    private static void addEdge(Vertex first, Vertex second) {
        first.neighbours.add(second);
        second.neighbours.add(first);
    }
}

package io.piececast.core.simulation;

import io.piececast.core.chunk.Manifest;
import io.piececast.runtime.simulation.SimNetwork;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An origin that has published one value, and its receivers. */
final class Swarm {
    final SimNetwork network;
    final SimNode origin;
    final List<SimNode> receivers;
    final Manifest manifest;
    final byte[] value;

    Swarm(SimNetwork network, int receivers, int size, double bytesPerSecond, boolean isDurable) {
        this(network, receivers, size, SimNode.PIECE_SIZE, bytesPerSecond, isDurable);
    }

    Swarm(SimNetwork network, int receivers, int size, int pieceSize, double bytesPerSecond, boolean isDurable) {
        byte[] value = new byte[size];
        network.random.nextBytes(value);
        this.value = value;
        for (int remaining = isDurable && size > 0 ? network.random.nextInt(4) : 0; remaining > 0; remaining--) {
            int length = network.random.nextInt(1 + Math.min(size / 4, 8 * SimNode.PIECE_SIZE));
            int from = network.random.nextInt(size - length);
            System.arraycopy(value, from, value, network.random.nextInt(size - length), length);
        }
        List<ByteBuffer> originPieces = isDurable ? null : new ArrayList<>();
        Supplier<SimNode> nodeFactory =
                () -> new SimNode(network.addHost(bytesPerSecond), originPieces, value, pieceSize);
        this.network = network;
        this.origin = nodeFactory.get();
        this.receivers = Stream.generate(nodeFactory).limit(receivers).toList();
        this.manifest = origin.publish(isDurable);
    }

    void readAfter(long delay, SimNode receiver) {
        receiver.host.schedule(delay, () -> receiver.read(manifest));
    }

    List<SimNode> listLiveNodes() {
        return Stream.concat(Stream.of(origin), receivers.stream())
                .filter(node -> !node.host.isDead())
                .toList();
    }
}

package io.piececast.transport.aeron;

import static java.util.Objects.requireNonNull;

import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/**
 * The embedded driver's socket for one publication. It takes a batch of fragments at a time and sends them as datagrams
 * that fit the network. It also reports a closed port, which Aeron ignores, and throttles idle heartbeats.
 */
final class SendSocket extends SendChannelEndpoint {
    /** Small, so that data waits in the log and not in the interface's queue, which drops what it cannot hold. */
    static final int BUFFER_SIZE = 64 << 10;

    private static final int UNTHROTTLED_HEARTBEATS = 10;
    private static final long IDLE_HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final UnsafeBuffer view = new UnsafeBuffer();
    private final SetupFlyweight setup = new SetupFlyweight();
    private final int datagramSize;
    private final SelectorIdleStrategy idleStrategy;
    private final Set<Long> refusedTags;
    private @Nullable SelectionKey idleStrategyKey;
    private boolean segmented;
    private int heartbeatsSinceData;
    private long lastHeartbeatNanos;

    // The driver offers a batch again from its start until all of it is sent.
    private long partialBatchPosition;
    private int partialBatchSentBytes;

    SendSocket(
            UdpChannel channel,
            AtomicCounter status,
            MediaDriver.Context context,
            int datagramSize,
            SelectorIdleStrategy idleStrategy,
            Set<Long> refusedTags) {
        super(channel, status, context);
        this.datagramSize = datagramSize;
        this.idleStrategy = idleStrategy;
        this.refusedTags = refusedTags;
    }

    @Override
    public void openDatagramChannel(AtomicCounter status) {
        super.openDatagramChannel(status);
        segmented = UdpOffload.setSegmentSize(sendDatagramChannel, datagramSize);
        idleStrategyKey = idleStrategy.register(sendDatagramChannel);
    }

    @Override
    public int send(ByteBuffer batch) {
        int base = batch.position();
        int length = batch.remaining();
        view.wrap(batch, base, length);
        if (PacketBoundaries.getType(view, 0) == HeaderFlyweight.HDR_TYPE_SETUP) {
            // The publication's mtu is a whole batch, and a driver rejects a sender whose mtu exceeds its receive
            // window.
            setup.wrap(view);
            setup.mtuLength(datagramSize);
        }
        boolean heartbeat = PacketBoundaries.isHeartbeat(view, 0);
        if (heartbeat && shouldSkipHeartbeat()) {
            return length;
        }
        boolean fragments = !heartbeat && PacketBoundaries.isDataOrPadding(view, 0);
        boolean resumed = fragments && PacketBoundaries.getStreamPosition(view, 0) == partialBatchPosition;
        int sent = resumed ? partialBatchSentBytes : 0;
        while (sent < length) {
            int end = fragments ? PacketBoundaries.findEndOfWrite(view, sent, length, datagramSize, segmented) : length;
            if (!write(batch.limit(base + end).position(base + sent))) {
                break;
            }
            sent = end;
        }
        if (fragments) {
            heartbeatsSinceData = 0;
            if (resumed || sent < length) {
                partialBatchPosition = PacketBoundaries.getStreamPosition(view, 0);
                partialBatchSentBytes = sent < length ? sent : 0;
            }
        }
        return sent < length ? 0 : length;
    }

    /** The first heartbeats after data reveal a tail loss. Later ones are only keep-alives. */
    private boolean shouldSkipHeartbeat() {
        long nowNanos = System.nanoTime();
        if (heartbeatsSinceData < UNTHROTTLED_HEARTBEATS) {
            heartbeatsSinceData++;
        } else if (nowNanos - lastHeartbeatNanos < IDLE_HEARTBEAT_NANOS && !DataHeaderFlyweight.isEndOfStream(view)) {
            return true;
        }
        lastHeartbeatNanos = nowNanos;
        return false;
    }

    private boolean write(ByteBuffer datagrams) {
        try {
            if (sendDatagramChannel.write(datagrams) > 0) {
                return true;
            }
            requireNonNull(idleStrategyKey).interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
        } catch (PortUnreachableException e) {
            refusedTags.add(udpChannel.tag());
        } catch (IOException e) {
            if (segmented && datagrams.remaining() > datagramSize) {
                // The route's MTU is below a datagram, or its device cannot segment.
                UdpOffload.setSegmentSize(sendDatagramChannel, 0);
                segmented = false;
            }
            onSendError(e, connectAddress, errorHandler);
        }
        return false;
    }

    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
        try {
            return (InetSocketAddress) receiveDatagramChannel.receive(buffer.clear());
        } catch (PortUnreachableException e) {
            refusedTags.add(udpChannel.tag());
        } catch (IOException e) {
            onSendError(e, connectAddress, errorHandler);
        }
        return null;
    }

    @Override
    public void close() {
        refusedTags.remove(udpChannel.tag());
        super.close();
    }
}

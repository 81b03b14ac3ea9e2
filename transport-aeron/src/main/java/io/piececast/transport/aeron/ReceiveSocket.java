package io.piececast.transport.aeron;

import io.aeron.driver.Configuration;
import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.exceptions.StorageSpaceException;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/**
 * The embedded driver's socket for one port. It reads many datagrams per poll where Aeron would read one, and prevents
 * unauthenticated senders from choosing the size of the log that the driver maps for them.
 */
final class ReceiveSocket extends ReceiveChannelEndpoint {
    private static final int MAX_READS_PER_POLL = 256;
    private static final int MAX_BYTES_PER_POLL = 1 << 20;

    private final UnsafeBuffer readBuffer = new UnsafeBuffer();
    private final UnsafeBuffer packet = new UnsafeBuffer();
    private final DataHeaderFlyweight data = new DataHeaderFlyweight();
    private final SetupFlyweight setup = new SetupFlyweight();
    private final int bufferSize;
    private final SelectorIdleStrategy idleStrategy;
    private final Runnable onRead;

    ReceiveSocket(
            UdpChannel channel,
            DataPacketDispatcher dispatcher,
            AtomicCounter status,
            MediaDriver.Context context,
            int bufferSize,
            SelectorIdleStrategy idleStrategy,
            Runnable onRead) {
        super(channel, dispatcher, status, context);
        this.bufferSize = bufferSize;
        this.idleStrategy = idleStrategy;
        this.onRead = onRead;
    }

    @Override
    public void openDatagramChannel(AtomicCounter status) {
        super.openDatagramChannel(status);
        try {
            // Through the driver's context, a size that the system does not grant would be an error.
            receiveDatagramChannel.setOption(StandardSocketOptions.SO_RCVBUF, bufferSize);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        UdpOffload.enableReceiveOffload(receiveDatagramChannel);
        idleStrategy.register(receiveDatagramChannel);
    }

    /** Dispatches the packets to the driver itself, and so always returns null. */
    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
        for (int readCount = 0, bytes = 0; readCount < MAX_READS_PER_POLL && bytes < MAX_BYTES_PER_POLL; readCount++) {
            InetSocketAddress source = super.receive(buffer);
            if (source == null) {
                break;
            }
            onRead.run();
            bytes += buffer.position();
            readBuffer.wrap(buffer, 0, buffer.position());
            int start = 0;
            for (int end;
                    (end = PacketBoundaries.findEndOfPacket(readBuffer, start, readBuffer.capacity())) > start;
                    start = end) {
                packet.wrap(readBuffer, start, end - start);
                dispatch(source);
            }
        }
        return null;
    }

    private void dispatch(InetSocketAddress source) {
        if (!isValidFrame(packet, packet.capacity())) {
            return;
        }
        try {
            if (PacketBoundaries.isDataOrPadding(packet, 0)) {
                data.wrap(packet);
                onDataPacket(data, packet, packet.capacity(), source, 0);
            } else if (PacketBoundaries.getType(packet, 0) == HeaderFlyweight.HDR_TYPE_SETUP) {
                setup.wrap(packet);
                if (setup.termLength() == AeronClient.TERM_SIZE) {
                    // The driver would check this only after it has recorded the session permanently.
                    Configuration.validateMtuLength(setup.mtuLength());
                    onSetupMessage(setup, packet, packet.capacity(), source, 0);
                }
            }
        } catch (StorageSpaceException e) {
            AeronClient.LOG.log(
                    System.Logger.Level.WARNING,
                    "Cannot accept a stream from " + source + ". " + AeronClient.DIRECTORY_FULL_MESSAGE);
        } catch (RuntimeException e) {
            AeronClient.LOG.log(System.Logger.Level.DEBUG, () -> "Dropped a packet from " + source, e);
        }
    }
}

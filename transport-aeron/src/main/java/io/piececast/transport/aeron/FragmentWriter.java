package io.piececast.transport.aeron;

import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import io.piececast.spi.support.SendQueue;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.agrona.CloseHelper;

/** Copies frames into a publication's log as fragments of one datagram each, so a frame may be of any size. */
final class FragmentWriter {
    private final AeronClient client;
    private final long tag;
    private final ExclusivePublication publication;
    private final BufferClaim claim = new BufferClaim();

    FragmentWriter(AeronClient client, InetSocketAddress target, int streamId) throws IOException {
        this.client = client;
        this.tag = client.newTag();
        this.publication = client.publish(target, streamId, tag);
    }

    /** Writes an empty fragment with {@code reservedValue}, or returns false under back pressure. */
    boolean writeControl(long reservedValue) {
        synchronized (client) {
            if (!claim(0)) {
                return false;
            }
            claim.reservedValue(reservedValue).commit();
            return true;
        }
    }

    /** Writes as much of a frame as the log accepts, and returns the number of fragments. */
    int write(SendQueue.QueuedFrame frame) {
        synchronized (client) {
            int fragmentCount = 0;
            for (int remaining; (remaining = frame.remaining()) > 0; fragmentCount++) {
                int length = Math.min(remaining, client.fragmentSize());
                if (!claim(length)) {
                    break;
                }
                int fromHead = copy(frame.head(), 0, length);
                copy(frame.body(), fromHead, length - fromHead);
                claim.reservedValue(
                                remaining == frame.length()
                                        ? FragmentType.FRAME.encode(remaining)
                                        : FragmentType.CONTINUATION.encode(0))
                        .commit();
            }
            return fragmentCount;
        }
    }

    private boolean claim(int length) {
        long result;
        do {
            result = publication.tryClaim(length, claim);
        } while (result == Publication.ADMIN_ACTION); // The log has just rotated to its next term.
        return result > 0;
    }

    private int copy(ByteBuffer source, int offset, int maxLength) {
        int length = Math.min(source.remaining(), maxLength);
        if (length > 0) {
            claim.buffer().putBytes(claim.offset() + offset, source, length);
        }
        return length;
    }

    boolean isConnected() {
        synchronized (client) {
            return publication.isConnected();
        }
    }

    IOException newNoResponseException(String message) {
        return client.newNoResponseException(message);
    }

    boolean isRefused() {
        return client.isRefused(tag);
    }

    /** What is written is still delivered, for as long as the driver runs. */
    void close() {
        synchronized (client) {
            CloseHelper.close(AeronClient::log, publication);
        }
    }
}

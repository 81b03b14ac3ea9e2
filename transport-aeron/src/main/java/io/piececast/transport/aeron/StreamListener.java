package io.piececast.transport.aeron;

import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.logbuffer.FragmentHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** One subscription, and those of its images that belong to no connection: new ones and ended ones. */
final class StreamListener implements AutoCloseable {
    /** Receives the reserved value of a new image's first fragment. */
    interface HandshakeHandler {
        /** Returns whether the image was assigned to a connection. */
        boolean handleHandshake(StreamListener listener, Image image, long handshake) throws IOException;
    }

    private static final long UNASSIGNED_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int DISCARD_LIMIT = 256;

    private static final class UnassignedImage {
        final Image image;
        final long createdNanos = System.nanoTime();
        boolean handshakeDone;
        boolean rejected;

        UnassignedImage(Image image, boolean handshakeDone) {
            this.image = image;
            this.handshakeDone = handshakeDone;
        }
    }

    private final AeronClient client;
    private final HandshakeHandler handshakeHandler;
    private final Subscription subscription;
    private final InetSocketAddress address;
    private final Queue<UnassignedImage> unassignedImages = new ConcurrentLinkedQueue<>();
    private final FragmentHandler reservedValueRecorder =
            (buffer, offset, length, header) -> reservedValue = header.reservedValue();
    private long reservedValue;

    StreamListener(AeronClient client, InetSocketAddress bindAddress, int streamId, HandshakeHandler handshakeHandler)
            throws IOException {
        this.client = client;
        this.handshakeHandler = handshakeHandler;
        synchronized (client) {
            subscription = client.subscribe(
                    bindAddress, streamId, image -> unassignedImages.add(new UnassignedImage(image, false)));
            String bound = subscription.resolvedEndpoint();
            if (bound == null) {
                subscription.close();
                throw new IOException("The media driver did not bind " + bindAddress);
            }
            address = new InetSocketAddress(
                    bindAddress.getAddress(), AeronClient.parseEndpoint(bound).getPort());
        }
    }

    InetSocketAddress address() {
        return address;
    }

    /** Takes back an image. The driver frees it only once it has been read to its end. */
    void discard(Image image) {
        unassignedImages.add(new UnassignedImage(image, true));
    }

    int doWork(long nowNanos) {
        int workCount = 0;
        for (Iterator<UnassignedImage> iterator = unassignedImages.iterator(); iterator.hasNext(); ) {
            UnassignedImage unassigned = iterator.next();
            int fragmentCount = pollImage(unassigned, nowNanos);
            workCount += fragmentCount;
            boolean assigned = fragmentCount > 0 && !unassigned.handshakeDone && handleHandshake(unassigned);
            if (assigned || unassigned.image.isClosed()) {
                iterator.remove();
            }
        }
        return workCount;
    }

    private int pollImage(UnassignedImage unassigned, long nowNanos) {
        synchronized (client) {
            int fragmentCount =
                    unassigned.image.poll(reservedValueRecorder, unassigned.handshakeDone ? DISCARD_LIMIT : 1);
            boolean timedOut = nowNanos - unassigned.createdNanos > UNASSIGNED_TIMEOUT_NANOS
                    && (unassigned.handshakeDone || fragmentCount == 0);
            if (timedOut && !unassigned.rejected && !unassigned.image.isClosed()) {
                unassigned.handshakeDone = true;
                unassigned.rejected = true;
                try {
                    unassigned.image.reject("This stream belongs to no connection");
                } catch (RuntimeException e) {
                    AeronClient.LOG.log(System.Logger.Level.DEBUG, "Cannot reject an image that is already closed", e);
                }
            }
            return fragmentCount;
        }
    }

    private boolean handleHandshake(UnassignedImage unassigned) {
        unassigned.handshakeDone = true;
        try {
            return handshakeHandler.handleHandshake(this, unassigned.image, reservedValue);
        } catch (IOException | RuntimeException e) {
            AeronClient.LOG.log(
                    System.Logger.Level.WARNING, "Could not accept " + unassigned.image.sourceIdentity(), e);
            return false;
        }
    }

    @Override
    public void close() {
        synchronized (client) {
            subscription.close();
        }
    }
}

package io.piececast.runtime.net;

import io.piececast.Counter;
import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What waits to be sent on one connection. Messages go ahead of uploads. Each channel loads one upload at a time, and
 * without the lock, so a slow store delays only the channel that reads from it. Guarded by the lock.
 */
final class OutboundQueue {
    private static final int MAX_UPLOADS = 16_384;
    private static final int MAX_MESSAGE_BYTES = 16 << 20;
    private static final int MAX_UNNUMBERED_FRAMES = 16;

    /** Keeps a frame of several messages under {@link Channel#DEFAULT_MAX_FRAME_SIZE}. */
    private static final int MAX_BATCH_BYTES = Channel.DEFAULT_MAX_FRAME_SIZE / 2;

    private record QueuedMessage(
            Channel channel, ByteBuffer bytes, @Nullable BlockLease payload) {}

    private record Frame(ByteBuffer head, @Nullable BlockLease payload) {}

    private final ProtocolLock lock;
    private final MetricsRegistry metrics;
    private final long maxBytesInFlight;
    private final Connection connection;
    private final FrameCodec codec;
    private final Deque<Frame> frames = new ArrayDeque<>();
    private final Deque<QueuedMessage> messages = new ArrayDeque<>();
    private final Deque<Upload> uploads = new ArrayDeque<>();
    private final List<Channel> loadingChannels = new ArrayList<>();
    private long messageBytes;
    private long bytesInFlight;
    private State state = State.WRITABLE;
    private boolean flushScheduled;

    private enum State {
        WRITABLE,
        /** Until the transport calls {@code onWritable}. */
        TRANSPORT_FULL,
        CLOSED
    }

    OutboundQueue(NetworkContext context, Connection connection, FrameCodec codec) {
        this.lock = context.lock();
        this.metrics = context.metrics();
        this.maxBytesInFlight = context.limits().maxBytesInFlight();
        this.connection = connection;
        this.codec = codec;
    }

    void addMessage(Channel channel, ByteBuffer message) {
        add(new QueuedMessage(channel, message, null));
    }

    /** Adds a frame that has no number, and that may be dropped since the other end repeats what it answers. */
    void addUnnumbered(ByteBuffer frame) {
        if (state != State.CLOSED && frames.size() < MAX_UNNUMBERED_FRAMES) {
            frames.add(new Frame(frame, null));
            scheduleFlush();
        }
    }

    /** Returns false if too many wait already. */
    boolean addUpload(Upload upload) {
        if (uploads.size() >= MAX_UPLOADS) {
            return false;
        }
        if (state != State.CLOSED) {
            uploads.add(upload);
            scheduleFlush();
        }
        return true;
    }

    boolean removeUploads(Predicate<Upload> filter) {
        return !uploads.isEmpty() && uploads.removeIf(filter);
    }

    void onWritable() {
        if (state == State.TRANSPORT_FULL) {
            state = State.WRITABLE;
            scheduleFlush();
        }
    }

    void close() {
        state = State.CLOSED;
        uploads.clear();
        messages.forEach(message -> discard(message.payload()));
        frames.forEach(frame -> discard(frame.payload()));
        messages.clear();
        frames.clear();
    }

    /** Runs at the end of a step. */
    void flush() {
        flushScheduled = false;
        if (!frames.isEmpty()) {
            sendFrames();
        }
        Upload upload = takeUpload();
        if (upload != null) {
            // The messages wait for this attempt, so that they share the frame of a payload that is in memory.
            lock.defer(() -> load(upload));
        } else {
            sendFrames();
        }
    }

    private void add(QueuedMessage message) {
        if (state == State.CLOSED) {
            discard(message.payload());
            return;
        }
        messages.add(message);
        messageBytes += message.bytes().remaining();
        scheduleFlush();
    }

    private void scheduleFlush() {
        if (!flushScheduled) {
            flushScheduled = true;
            lock.flushAtEndOfStep(this);
        }
    }

    private @Nullable Upload takeUpload() {
        // A connection with nothing in flight may always send one payload, so that stalled ones cannot starve it.
        boolean saturated = bytesInFlight > 0 && metrics.get(Counter.BYTES_IN_FLIGHT) >= maxBytesInFlight;
        if (uploads.isEmpty() || state != State.WRITABLE || saturated) {
            return null;
        }
        for (Iterator<Upload> candidates = uploads.iterator(); candidates.hasNext(); ) {
            Upload upload = candidates.next();
            if (!loadingChannels.contains(upload.channel())) {
                candidates.remove();
                loadingChannels.add(upload.channel());
                return upload;
            }
        }
        return null;
    }

    /** Runs without the lock, and returns the next step. */
    private Runnable load(Upload upload) {
        Optional<BlockLease> inMemory = upload.loadIfInMemory();
        if (inMemory.isPresent()) {
            return () -> onLoaded(upload, inMemory);
        }
        upload.loadExecutor().execute(() -> {
            Optional<BlockLease> payload = upload.load();
            lock.run(() -> onLoaded(upload, payload));
        });
        return this::scheduleFlush;
    }

    private void onLoaded(Upload upload, Optional<BlockLease> payload) {
        loadingChannels.remove(upload.channel());
        BlockLease counted = payload.isPresent() ? countInFlight(payload.get()) : null;
        add(new QueuedMessage(upload.channel(), upload.createMessage(counted != null), counted));
        // Now, since the flush may start the next load and would hold this one back for it.
        sendFrames();
    }

    private void sendFrames() {
        while (state == State.WRITABLE && !(frames.isEmpty() && messages.isEmpty())) {
            Frame frame = frames.isEmpty() ? encodeNextFrame() : frames.remove();
            if (connection.send(frame.head(), frame.payload()) != Connection.SendResult.SENT) {
                frames.addFirst(frame);
                state = State.TRANSPORT_FULL;
            }
        }
        if (messageBytes > MAX_MESSAGE_BYTES && state != State.CLOSED) {
            close();
            connection.close();
        }
    }

    private Frame encodeNextFrame() {
        Channel channel = messages.element().channel();
        List<ByteBuffer> batch = new ArrayList<>();
        BlockLease payload = null;
        int batchBytes = 0;
        for (QueuedMessage next; payload == null && (next = messages.peek()) != null; messages.remove()) {
            int length = next.bytes().remaining();
            if (next.channel() != channel || (batchBytes > 0 && batchBytes + length > MAX_BATCH_BYTES)) {
                break;
            }
            batchBytes += Integer.BYTES + length;
            messageBytes -= length;
            batch.add(next.bytes());
            payload = next.payload();
        }
        ByteBuffer head = codec.encodeMessages(channel, batch);
        metrics.add(Counter.CONTROL_BYTES, head.remaining());
        return new Frame(head, payload);
    }

    private BlockLease countInFlight(BlockLease stored) {
        ByteBuffer bytes = stored.bytes();
        int length = bytes.remaining();
        metrics.add(Counter.BYTES_SENT, length);
        addBytesInFlight(length);
        return BlockLease.of(bytes, () -> {
            stored.close();
            lock.run(() -> {
                addBytesInFlight(-length);
                if (!uploads.isEmpty()) {
                    scheduleFlush();
                }
            });
        });
    }

    private void addBytesInFlight(int length) {
        bytesInFlight += length;
        metrics.add(Counter.BYTES_IN_FLIGHT, length);
    }

    private void discard(@Nullable BlockLease payload) {
        if (payload != null) {
            lock.defer(() -> {
                payload.close();
                return null;
            });
        }
    }
}

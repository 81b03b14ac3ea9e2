package io.piececast.transport.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioIoOps;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.RejectedExecutionHandlers;
import io.piececast.spi.Connection;
import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of Netty's event loops, and the buffers that its connections share.
 *
 * <p>Sockets register with it as I/O handles and not as channels. Frames need no pipeline or allocator, and a new JVM
 * would spend more time on loading and compiling those than on its first transfer.
 */
final class IoLoop {
    /** Holds a piece of 256 KiB and its frame header. */
    private static final int BUFFER_SIZE = 260 << 10;

    private static final long MAX_TASK_MILLIS_PER_ITERATION = 1;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_SIZE);
    private final ByteArrayPool arrays = new ByteArrayPool(2L * Connection.MAX_FRAME_SIZE);
    private final CompletableFuture<?> stopped = new CompletableFuture<>();
    private final IoEventLoop eventLoop;
    private volatile @Nullable Thread thread;

    IoLoop(ThreadFactory threadFactory) {
        // No group: one would start Netty's global thread at shutdown, which delays the JVM's exit by a second.
        eventLoop = new SingleThreadIoEventLoop(
                null,
                (ThreadFactory) task -> newThread(threadFactory, task),
                NioIoHandler.newFactory(),
                Integer.MAX_VALUE,
                RejectedExecutionHandlers.reject(),
                MAX_TASK_MILLIS_PER_ITERATION);
    }

    private Thread newThread(ThreadFactory threadFactory, Runnable task) {
        Thread created = threadFactory.newThread(() -> {
            try {
                task.run();
            } finally {
                stopped.complete(null);
            }
        });
        thread = created;
        return created;
    }

    /** Runs a task on the loop, later, even if this is its thread. */
    void execute(Runnable task) {
        eventLoop.execute(task);
    }

    Future<?> schedule(Runnable task, Duration delay) {
        return eventLoop.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Registers a socket for no operation yet. Call it on the loop's thread, where it completes at once. */
    IoRegistration register(SelectableChannel socket, Consumer<NioIoOps> onReady) throws IOException {
        Future<IoRegistration> result = eventLoop.register(new Handle(socket.configureBlocking(false), onReady));
        if (!result.isSuccess()) {
            throw new IOException("Cannot register " + socket + " with its event loop", result.cause());
        }
        return result.getNow();
    }

    /** Returns the cleared direct buffer for one read or one write, which ends before the next begins. */
    ByteBuffer borrowBuffer() {
        return buffer.clear();
    }

    ByteArrayPool arrays() {
        return arrays;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A listener on Netty's future would start its global thread.
    CompletableFuture<?> stop() {
        eventLoop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        return stopped;
    }

    void join() {
        Thread running = thread;
        if (running != null) {
            BoundedWaits.awaitUninterruptibly(1, timeoutNanos -> TimeUnit.NANOSECONDS.timedJoin(running, timeoutNanos));
        }
    }

    private record Handle(SelectableChannel selectableChannel, Consumer<NioIoOps> onReady) implements NioIoHandle {
        @Override
        public void handle(IoRegistration registration, IoEvent event) {
            onReady.accept(((NioIoEvent) event).ops());
        }

        @Override
        public void close() throws IOException {
            selectableChannel.close();
        }
    }
}

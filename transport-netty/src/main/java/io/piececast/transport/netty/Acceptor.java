package io.piececast.transport.netty;

import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoOps;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Accepts sockets at one bound address. */
final class Acceptor {
    private static final Duration BACKOFF = Duration.ofSeconds(1);
    private static final int MAX_ACCEPTS_PER_EVENT = 16;

    private final IoLoop loop;
    private final ServerSocketChannel socket;
    private final Consumer<SocketChannel> onAccepted;
    private @Nullable IoRegistration registration;

    Acceptor(IoLoop loop, ServerSocketChannel socket, Consumer<SocketChannel> onAccepted) {
        this.loop = loop;
        this.socket = socket;
        this.onAccepted = onAccepted;
    }

    void start() {
        loop.execute(this::resume);
    }

    CompletableFuture<?> close() {
        return CompletableFuture.runAsync(
                () -> {
                    if (registration != null) {
                        registration.cancel();
                    }
                    try {
                        socket.close();
                    } catch (IOException e) {
                        logWarning("Cannot close " + socket + ": " + e);
                    }
                },
                loop::execute);
    }

    private void resume() {
        try {
            if (registration == null) {
                registration = loop.register(socket, _ -> accept());
            }
            registration.submit(NioIoOps.ACCEPT);
        } catch (IOException e) {
            backOff(e);
        }
    }

    private void accept() {
        try {
            SocketChannel next;
            for (int count = 0; count < MAX_ACCEPTS_PER_EVENT && (next = socket.accept()) != null; count++) {
                onAccepted.accept(next);
            }
        } catch (IOException e) {
            backOff(e);
        }
    }

    /** Most likely the process is out of descriptors, and trying again at once would spin. */
    private void backOff(IOException cause) {
        if (socket.isOpen()) {
            logWarning("Cannot accept at " + socket.socket().getLocalSocketAddress() + ": " + cause);
            if (registration != null) {
                registration.submit(NioIoOps.NONE);
            }
            var _ = loop.schedule(this::resume, BACKOFF);
        }
    }

    private static void logWarning(String message) {
        System.getLogger("io.piececast").log(System.Logger.Level.WARNING, message);
    }
}

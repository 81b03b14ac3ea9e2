package io.piececast.tasks.local;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channel;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/**
 * The connection between the driver and one worker. Any thread may send; one receives. An interrupt during either closes
 * the channel, so only threads that are never interrupted may use it.
 */
final class WorkerConnection implements AutoCloseable {
    private static final byte[] EMPTY = {};
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MAX_BODY_BYTES = 1 << 30;
    private static final FrameType[] FRAME_TYPES = FrameType.values();

    enum FrameType {
        /** To the worker: the plan for the tasks that follow. */
        PLAN,
        /** To the worker: a task's number and input. */
        TASK,
        /** To the worker: the number of a task to interrupt. */
        CANCEL,
        /** To the worker: the requested class file, or an empty body if there is none. */
        CLASS_RESPONSE,
        /** To the driver: the name of a class that is not on the class path. */
        CLASS_REQUEST,
        /** To the driver: the task is still running. */
        HEARTBEAT,
        /** To the driver: the number of bytes written to standard output so far. */
        STDOUT_POSITION,
        /** To the driver: the number of bytes written to standard error so far. */
        STDERR_POSITION,
        /** To the driver: the serialized result of the task. */
        RESULT
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record WorkerFrame(FrameType type, long number, byte[] body) {
        WorkerFrame(FrameType type, long number) {
            this(type, number, EMPTY);
        }

        WorkerFrame(FrameType type, byte[] body) {
            this(type, 0, body);
        }
    }

    private final SocketChannel channel;
    private final DataInputStream in;
    private final DataOutputStream out;

    WorkerConnection(SocketChannel channel) {
        this.channel = channel;
        this.in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), BUFFER_BYTES));
        this.out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    static WorkerConnection connect(Path socketPath) throws IOException {
        return new WorkerConnection(SocketChannel.open(UnixDomainSocketAddress.of(socketPath)));
    }

    /** Sends small frames in one system call. */
    @SuppressWarnings("EnumOrdinal") // Both ends run the same jar.
    synchronized void send(WorkerFrame... frames) throws IOException {
        for (WorkerFrame frame : frames) {
            out.writeByte(frame.type.ordinal());
            out.writeLong(frame.number);
            out.writeInt(frame.body.length);
            out.write(frame.body);
        }
        out.flush();
    }

    WorkerFrame receive() throws IOException {
        int type = in.readUnsignedByte();
        long number = in.readLong();
        int length = in.readInt();
        if (type >= FRAME_TYPES.length || length < 0 || length > MAX_BODY_BYTES) {
            throw new ProtocolException("Invalid frame: type " + type + " must be below " + FRAME_TYPES.length
                    + ", and length " + length + " within [0, " + MAX_BODY_BYTES + "]");
        }
        byte[] body = new byte[length];
        in.readFully(body);
        return new WorkerFrame(FRAME_TYPES[type], number, body);
    }

    /** Also ends a send or a receive that is blocked. */
    @Override
    public void close() {
        closeChannel(channel);
    }

    static void closeChannel(Channel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            LocalEngine.getLogger().log(System.Logger.Level.DEBUG, "Cannot close a socket", e);
        }
    }
}

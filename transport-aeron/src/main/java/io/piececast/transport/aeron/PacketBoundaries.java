package io.piececast.transport.aeron;

import static io.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static io.aeron.protocol.DataHeaderFlyweight.SESSION_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET;
import static io.aeron.protocol.HeaderFlyweight.HDR_TYPE_DATA;
import static io.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static io.aeron.protocol.HeaderFlyweight.TYPE_FIELD_OFFSET;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.aeron.logbuffer.FrameDescriptor;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/** Finds the boundaries of Aeron's packets in a buffer that holds many. */
final class PacketBoundaries {
    private PacketBoundaries() {}

    /**
     * Returns the end of the longest write from {@code start} whose segmentation every {@code datagramSize} bytes falls only
     * between fragments. No fragment is longer than {@code datagramSize}.
     */
    static int findEndOfWrite(DirectBuffer batch, int start, int end, int datagramSize, boolean segmented) {
        int datagramStart = start;
        int offset = start;
        while (offset < end) {
            int next = offset + getWireLength(batch, offset);
            if (next - datagramStart > datagramSize) {
                if (!segmented || offset - datagramStart != datagramSize) {
                    break;
                }
                datagramStart = offset;
            }
            offset = next;
        }
        return offset;
    }

    /**
     * Returns the end of what the driver can take as one packet: a control message, or fragments that follow each other
     * in one term. Returns {@code start} if no whole message is there.
     */
    static int findEndOfPacket(DirectBuffer buffer, int start, int end) {
        int offset = start;
        while (end - offset >= HEADER_LENGTH && (offset == start || isContiguous(buffer, start, offset))) {
            int length = getWireLength(buffer, offset);
            if (length < HEADER_LENGTH || length > end - offset) {
                break;
            }
            boolean last = getType(buffer, offset) != HDR_TYPE_DATA || isHeartbeat(buffer, offset);
            offset += length;
            if (last) {
                break;
            }
        }
        return offset;
    }

    static int getType(DirectBuffer buffer, int offset) {
        return buffer.getShort(offset + TYPE_FIELD_OFFSET, LITTLE_ENDIAN);
    }

    static boolean isDataOrPadding(DirectBuffer buffer, int offset) {
        return getType(buffer, offset) == HDR_TYPE_DATA || getType(buffer, offset) == HDR_TYPE_PAD;
    }

    static boolean isHeartbeat(DirectBuffer buffer, int offset) {
        return getType(buffer, offset) == HDR_TYPE_DATA && buffer.getInt(offset) == 0;
    }

    /** Returns a fragment's position in its stream: its term id and term offset. */
    static long getStreamPosition(DirectBuffer buffer, int offset) {
        return ((long) buffer.getInt(offset + TERM_ID_FIELD_OFFSET, LITTLE_ENDIAN) << Integer.SIZE)
                + buffer.getInt(offset + TERM_OFFSET_FIELD_OFFSET, LITTLE_ENDIAN);
    }

    private static boolean isContiguous(DirectBuffer buffer, int start, int offset) {
        return isDataOrPadding(buffer, offset)
                && !isHeartbeat(buffer, offset)
                // One long holds both the session and the stream.
                && buffer.getLong(offset + SESSION_ID_FIELD_OFFSET) == buffer.getLong(start + SESSION_ID_FIELD_OFFSET)
                && getStreamPosition(buffer, offset) - getStreamPosition(buffer, start) == offset - start;
    }

    private static int getWireLength(DirectBuffer buffer, int offset) {
        if (getType(buffer, offset) == HDR_TYPE_PAD || isHeartbeat(buffer, offset)) {
            return HEADER_LENGTH;
        }
        int length = buffer.getInt(offset, LITTLE_ENDIAN);
        return getType(buffer, offset) == HDR_TYPE_DATA
                ? BitUtil.align(length, FrameDescriptor.FRAME_ALIGNMENT)
                : length;
    }
}

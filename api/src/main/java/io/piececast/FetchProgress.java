package io.piececast;

import java.time.Duration;

/**
 * The progress of one fetch. Bytes are counted as they are sent: compressed and encrypted.
 *
 * @param id which broadcast
 * @param bytes verified bytes that are here, those that another JVM of this host fetched included
 * @param totalBytes what {@code bytes} will be at the end
 * @param bytesFromOrigin the part of {@code bytes} that the origin sent
 * @param bytesFromPeers the part of {@code bytes} that other receivers sent
 * @param elapsed time since the fetch began
 */
public record FetchProgress(
        BroadcastId id, long bytes, long totalBytes, long bytesFromOrigin, long bytesFromPeers, Duration elapsed) {
    /** Returns whether every piece is here. Decoding may still be in progress. */
    public boolean done() {
        return bytes == totalBytes;
    }
}

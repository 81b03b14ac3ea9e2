package io.piececast.feed.state;

import java.util.List;
import java.util.Map;

/** Where the state holds a whole value or a change. */
sealed interface StoredValue {
    /** Returns the name of the format that reads it. */
    String format();

    String serializer();

    long sizeBytes();

    /** Returns the entries of the feed's subdirectory that it needs. */
    List<String> fileNames();

    /**
     * The bytes that a format wrote, as segments in pack files that versions share.
     *
     * @param fileNames the last holds the list of segments
     */
    record Packed(
            String format, String serializer, long sizeBytes, List<String> fileNames, int listOffset, int segmentCount)
            implements StoredValue {}

    /**
     * The files that a format unpacked, which a subscriber maps in place.
     *
     * @param checksums the CRC-32C of each file, by its relative path
     */
    record Unpacked(
            String format, String serializer, long sizeBytes, String directoryName, Map<String, Integer> checksums)
            implements StoredValue {
        @Override
        public List<String> fileNames() {
            return List.of(directoryName);
        }
    }
}

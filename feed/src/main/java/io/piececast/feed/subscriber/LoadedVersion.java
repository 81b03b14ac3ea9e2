package io.piececast.feed.subscriber;

import io.piececast.feed.support.SharedStream;
import io.piececast.feed.support.VersionContent;
import io.piececast.spi.support.RefCounted;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A version that is completely loaded at a subscriber. A view retains only its content, so the stream is closed as soon
 * as the version is replaced.
 *
 * @param publishedAtNanos on the clock of the subscriber's network
 * @param format as in the offer
 * @param stream the base for the next delta by content; null if the format has its own deltas or the factory has none
 */
record LoadedVersion(
        long version,
        long publishedAtNanos,
        String format,
        VersionContent content,
        @Nullable SharedStream stream) {
    List<RefCounted> listResources() {
        return stream == null ? List.of(content) : List.of(stream, content);
    }

    void retain() {
        listResources().forEach(RefCounted::retain);
    }

    void release() {
        listResources().forEach(RefCounted::release);
    }
}

package io.piececast.feed.state;

import io.piececast.spi.RetainedStream;
import java.util.UUID;

/** The stream of a change between two contents. */
public record ChangeStream(UUID fromContentId, RetainedStream stream, UUID toContentId) {}

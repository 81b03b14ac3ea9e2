package io.piececast.feed.support;

import static io.piececast.feed.support.FeedExecutors.LOG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.piececast.spi.Revision;
import io.piececast.spi.support.RefCounted;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The value of a version in this JVM, with its format's {@link Revision} if it has one. Thread-safe. */
public final class VersionContent extends RefCounted {
    private final UUID id;
    private final Object value;
    private final @Nullable Revision revision;
    private volatile boolean wasReadWithoutPin;

    VersionContent(UUID id, Object value, @Nullable Revision revision) {
        this.id = id;
        this.value = value;
        this.revision = revision;
    }

    public UUID getId() {
        return id;
    }

    public Optional<Revision> getRevision() {
        return Optional.ofNullable(revision);
    }

    /** Returns the value. A path is copied, so that its reachability shows whether a reader still uses it. */
    public Object createReaderValue() {
        return usesPaths() && value instanceof Path path
                ? requireNonNull(path.resolve("child").getParent())
                : value;
    }

    public boolean usesPaths() {
        return revision != null && revision.usesPaths();
    }

    /** Records that the value may still be in use after the last {@link #release}. */
    public void markReadWithoutPin() {
        wasReadWithoutPin = true;
    }

    @Override
    protected void free() {
        try {
            if (revision != null) {
                revision.release(wasReadWithoutPin);
            }
        } catch (RuntimeException e) {
            LOG.log(WARNING, "A feed's old version could not be freed", e);
        }
    }
}

package io.piececast.feed.subscriber;

import static io.piececast.feed.support.FeedExecutors.LOG;
import static java.lang.System.Logger.Level.WARNING;

import io.piececast.feed.state.ChangeStream;
import io.piececast.feed.state.ContentRestorer;
import io.piececast.feed.state.FeedStateWriter;
import io.piececast.feed.state.StoredFeed;
import io.piececast.feed.state.StoredVersion;
import io.piececast.feed.state.ValueSource;
import io.piececast.feed.state.ValueUnpacker;
import io.piececast.feed.support.SharedStream;
import io.piececast.feed.support.VersionContentFactory;
import io.piececast.runtime.net.ProtocolLock;
import io.piececast.runtime.state.CorruptStateException;
import io.piececast.runtime.state.StateDirectory;
import io.piececast.runtime.state.StateLock;
import io.piececast.runtime.state.StateSubdirectory;
import io.piececast.spi.Revision;
import io.piececast.spi.SafetyKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * One feed's last good version in the state directory, which the subscribers of all JVMs on the host share. It holds
 * neither the token nor the secret. Thread-safe; every method may block on I/O, and none waits for another JVM.
 */
final class SubscriberState {
    /** Another JVM may replace the version while it is read. */
    private static final int MAX_RESTORE_ATTEMPTS = 4;

    /** A reader waits for its restart, and not for its writes. A table of 2M strings then has at most 4 changes of 1%. */
    private static final int REPLAY_DIVISOR = 16;

    private final StateSubdirectory directory;
    private final VersionContentFactory contentFactory;
    private final ProtocolLock clock;
    private final boolean isEncrypted;

    /** Set while the stored version is one that could not be restored, so that nothing is built on it. */
    private volatile boolean isUnusable;

    SubscriberState(StateDirectory state, VersionContentFactory contentFactory, ProtocolLock clock) {
        this.directory = state.getSubdirectory(
                StateDirectory.EVICTABLE_GROUP,
                contentFactory.secret().getFeedId().toString());
        this.contentFactory = contentFactory;
        this.clock = clock;
        this.isEncrypted = !contentFactory.plugins().config().get(SafetyKeys.PLAINTEXT);
    }

    Path getPath() {
        return directory.getPath();
    }

    /** Returns the stored version, which the caller must release. Logs a failure, since a fetch can replace it. */
    Optional<LoadedVersion> restoreVersion() {
        Optional<StoredVersion> failedVersion = Optional.empty();
        Throwable failure = null;
        for (int attemptCount = 0; attemptCount < MAX_RESTORE_ATTEMPTS; attemptCount++) {
            try {
                StoredFeed stored = readStored();
                if (stored.findLatestVersion().equals(failedVersion)) {
                    break;
                }
                failedVersion = stored.findLatestVersion();
                return failedVersion.isEmpty()
                        ? Optional.empty()
                        : Optional.of(decodeVersion(stored, failedVersion.get()));
            } catch (IOException | RuntimeException | Error e) {
                failure = e;
            }
        }
        if (failure != null) {
            isUnusable = true;
            LOG.log(
                    WARNING,
                    "A feed's version in " + getPath() + " cannot be restored, and is fetched again: " + failure);
        }
        return Optional.empty();
    }

    /**
     * Stores {@code loaded}, unless a version at least as high is stored. Returns false if another subscriber is writing.
     *
     * @param changes as in {@link FeedStateWriter.NewVersion}
     */
    boolean trySaveVersion(LoadedVersion loaded, List<ChangeStream> changes) throws IOException {
        try (StateLock lock = directory.tryLock().orElse(null)) {
            if (lock == null) {
                return false;
            }
            StoredFeed stored = readUsableOrEmpty();
            if (stored.findLatestVersion()
                    .filter(latest -> latest.version() >= loaded.version())
                    .isEmpty()) {
                var policy = new FeedStateWriter.RetentionPolicy(
                        1, 0, REPLAY_DIVISOR, Set.of(), new ValueUnpacker(contentFactory.plugins()));
                FeedStateWriter writer = new FeedStateWriter(stored, policy);
                if (stored.listVersions().isEmpty()) {
                    writer.clearVersions();
                }
                writer.addVersion(new FeedStateWriter.NewVersion(
                        toStoredVersion(loaded), changes, () -> createSource(loaded), Optional.empty()));
                isUnusable = false;
            }
            return true;
        }
    }

    /** A state that was written under the other value of {@code piececast.store.plaintext} counts as empty. */
    private StoredFeed readStored() throws IOException {
        return StoredFeed.read(directory, contentFactory.secret())
                .filter(stored -> stored.isEncrypted() == isEncrypted)
                .orElseGet(this::createEmpty);
    }

    private StoredFeed readUsableOrEmpty() throws IOException {
        try {
            return isUnusable ? createEmpty() : readStored();
        } catch (CorruptStateException _) {
            return createEmpty();
        }
    }

    private StoredFeed createEmpty() {
        return StoredFeed.createEmpty(directory, contentFactory.secret(), isEncrypted);
    }

    private LoadedVersion decodeVersion(StoredFeed stored, StoredVersion version) throws IOException {
        SharedStream stream = contentFactory.hasOwnDeltas(version.format())
                ? null
                : stored.openWholeStream(version.contentId())
                        .map(SharedStream::new)
                        .orElse(null);
        return new LoadedVersion(
                version.version(),
                clock.now() - version.getAgeNanos(),
                version.format(),
                new ContentRestorer(stored, contentFactory).restoreContent(version),
                stream);
    }

    private StoredVersion toStoredVersion(LoadedVersion loaded) {
        long ageMillis = TimeUnit.NANOSECONDS.toMillis(clock.now() - loaded.publishedAtNanos());
        return new StoredVersion(
                loaded.version(),
                System.currentTimeMillis() - ageMillis,
                loaded.format(),
                loaded.content().getId());
    }

    private ValueSource createSource(LoadedVersion loaded) {
        SharedStream stream = loaded.stream();
        ValueSource source = stream != null
                ? ValueSource.ofStream(stream.getStream())
                : ValueSource.ofContent(contentFactory.plugins(), loaded.format(), loaded.content());
        return new ValueSource(source.format(), source.serializer(), source.expectedBytes(), out -> {
            source.writer().writeTo(out);
            // The bytes may have come from files that a user can modify, in which case this throws.
            loaded.content().getRevision().ifPresent(Revision::whole);
        });
    }
}

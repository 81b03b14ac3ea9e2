package io.piececast.feed.subscriber;

import io.piececast.spi.support.LastResortGc;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Frees replaced versions once the objects that were returned for them are unreachable. The collector does not see
 * their files, and a quiet heap may go uncollected for days, so this requests a collection when they accumulate.
 * Thread-safe.
 */
final class ReachabilityCleanups {
    private static final int MAX_UNCHECKED_COUNT = 8;

    private static final class PendingCleanup {
        final List<Reference<Object>> users;
        final Runnable action;

        /** One that outlived a requested collection is in use, and is no reason to request another. */
        boolean hasSurvivedCollection;

        PendingCleanup(List<Reference<Object>> users, Runnable action) {
            this.users = users;
            this.action = action;
        }
    }

    private final List<PendingCleanup> pending = new ArrayList<>();
    private final Executor executor;
    private boolean isClosed;

    ReachabilityCleanups(Executor executor) {
        this.executor = executor;
    }

    /** Runs {@code action}, which must not refer to any of {@code users}, once they are all cleared or this is closed. */
    void add(List<Reference<Object>> users, Runnable action) {
        synchronized (this) {
            if (!isClosed) {
                users.forEach(user -> clearEarlierReferences(user.get()));
                pending.add(new PendingCleanup(users, action));
                return;
            }
        }
        action.run();
    }

    void sweep() {
        runUnreachable();
        if (countUnchecked() >= MAX_UNCHECKED_COUNT) {
            collectUnreachable();
        }
    }

    /** Frees what is unreachable now, for a caller that has run out of space. */
    void collectUnreachable() {
        synchronized (this) {
            if (pending.isEmpty()) {
                return;
            }
            pending.forEach(cleanup -> cleanup.hasSurvivedCollection = true);
        }
        LastResortGc.collect();
        runUnreachable();
    }

    void close() {
        synchronized (this) {
            isClosed = true;
        }
        runUnreachable();
    }

    /** A set-up function may return one object for every version, which must not keep them all. */
    private void clearEarlierReferences(@Nullable Object user) {
        pending.stream()
                .flatMap(cleanup -> cleanup.users.stream())
                .filter(earlier -> earlier.refersTo(user))
                .forEach(Reference::clear);
    }

    private synchronized long countUnchecked() {
        return pending.stream()
                .filter(cleanup -> !cleanup.hasSurvivedCollection)
                .count();
    }

    private void runUnreachable() {
        List<PendingCleanup> due;
        synchronized (this) {
            due = pending.stream()
                    .filter(cleanup -> isClosed || cleanup.users.stream().allMatch(user -> user.refersTo(null)))
                    .toList();
            pending.removeAll(due);
        }
        due.forEach(cleanup -> executor.execute(cleanup.action));
    }
}

package io.piececast.core.chunk;

import io.piececast.StoreFullException;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.Claim;
import io.piececast.spi.HostFolder;
import io.piececast.spi.StoreUsage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A manager's {@link BlockStore}, divided into groups. When it is full, idle copies are evicted. Thread-safe. */
public final class EvictingStorage {
    /** A shared group may hold a descriptor and several directories, which a killed JVM leaves behind. */
    private static final int MAX_SHARED_GROUPS = 128;

    /** Small values are cheap to fetch twice, and must not use up the groups that large ones need. */
    private static final int MAX_SHARED_GROUPS_FOR_SMALL_VALUES = 32;

    private static final long SMALL_VALUE_SIZE = 4 << 20;

    private final BlockStore store;
    private final boolean sharing;
    private final BooleanSupplier evictOne;
    private final AtomicLong groupCount = new AtomicLong();
    private final AtomicLong removalCount = new AtomicLong();
    private final Set<Group> sharedGroups = new HashSet<>();
    private final Set<Removal> pendingRemovals = ConcurrentHashMap.newKeySet();

    /** {@code evictOne} drops one idle copy, or returns false. It is called with no lock held. */
    public EvictingStorage(BlockStore store, boolean sharing, BooleanSupplier evictOne) {
        this.sharing = sharing;
        this.store = store;
        this.evictOne = evictOne;
    }

    public StoreUsage usage() {
        return store.usage();
    }

    /** Opens the directory for a broadcast's files, which the caller closes. */
    public HostFolder openDirectory(Secret secret, long size) throws IOException {
        String name = secret.deriveName(sharing ? "files" : UUID.randomUUID().toString());
        while (true) {
            long removalCountBefore = removalCount.get();
            try {
                return store.openFolder(name, size);
            } catch (StoreFullException e) {
                freeSpace(e, removalCountBefore);
            }
        }
    }

    /** Removes the pieces of all closed copies on this thread, or waits for the thread that is removing them. */
    public void completeRemovals() {
        pendingRemovals.forEach(Removal::run);
    }

    /** As {@link #completeRemovals()}, for one broadcast. */
    public void completeRemovals(Secret secret) {
        for (Removal removal : pendingRemovals) {
            if (removal.secret.matches(secret)) {
                removal.run();
            }
        }
    }

    /** Does not block. */
    public Group createGroup(Secret secret) {
        return new Group(groupCount.getAndIncrement(), secret);
    }

    /** Returns if the failed call may succeed now. Space that is about to be freed comes before an eviction. */
    private void freeSpace(StoreFullException failure, long removalCountBefore) {
        completeRemovals();
        if (removalCount.get() == removalCountBefore && !evictOne.getAsBoolean()) {
            throw failure;
        }
    }

    private synchronized boolean tryAddShared(Group group, long valueSize) {
        int limit = valueSize < SMALL_VALUE_SIZE ? MAX_SHARED_GROUPS_FOR_SMALL_VALUES : MAX_SHARED_GROUPS;
        return sharedGroups.size() < limit && sharedGroups.add(group);
    }

    private synchronized void removeShared(Group group) {
        sharedGroups.remove(group);
    }

    /** Frees a closed copy once, on the first thread that runs it. Others wait for that. */
    private final class Removal implements Runnable {
        final Secret secret;
        private @Nullable Runnable action;

        Removal(Secret secret, Runnable action) {
            this.secret = secret;
            this.action = action;
        }

        @Override
        public synchronized void run() {
            Runnable pending = action;
            action = null;
            try {
                if (pending != null) {
                    pending.run();
                }
            } finally {
                pendingRemovals.remove(this);
            }
        }
    }

    /** Blocks of one copy of one broadcast, which are removed together. */
    public final class Group {
        private final long number;
        private final Secret secret;
        private volatile boolean closed;

        /** Guarded by this monitor, which is held during the removal. */
        private boolean removed;

        private Group(long number, Secret secret) {
            this.number = number;
            this.secret = secret;
        }

        public boolean isSharingEnabled() {
            return sharing;
        }

        /**
         * Call it before the first put. Returns the claim on the fetch, if the host shares the pieces.
         *
         * @param onDemand whether this JVM may be the only one on its host that reads them
         */
        Optional<Claim> share(int maxLength, long valueSize, boolean onDemand) {
            if (!sharing || !tryAddShared(this, valueSize)) {
                return Optional.empty();
            }
            String name = secret.deriveName("pieces");
            // Otherwise this group would wait for the claim of its own closed predecessor.
            completeRemovals(secret);
            Optional<Claim> claim =
                    onDemand ? store.shareOnDemand(number, name, maxLength) : store.share(number, name, maxLength);
            undoIfClosed();
            return claim;
        }

        public boolean contains(int index) {
            return store.contains(new BlockId(number, index));
        }

        public void put(int index, ByteBuffer encrypted) {
            while (!closed) {
                long removalCountBefore = removalCount.get();
                try {
                    store.put(new BlockId(number, index), encrypted);
                    break;
                } catch (StoreFullException e) {
                    freeSpace(e, removalCountBefore);
                }
            }
            undoIfClosed();
        }

        Optional<BlockLease> get(int index) {
            return store.get(new BlockId(number, index));
        }

        /** A failure counts as a lost block. */
        public Optional<BlockLease> tryGet(int index, boolean inMemoryOnly) {
            try {
                BlockId id = new BlockId(number, index);
                return inMemoryOnly ? store.getIfInMemory(id) : store.get(id);
            } catch (RuntimeException | OutOfMemoryError e) {
                System.getLogger("io.piececast").log(System.Logger.Level.WARNING, "Cannot read piece " + index, e);
                return Optional.empty();
            }
        }

        /** Does not block. */
        void scheduleRemoval(Executor executor) {
            closed = true;
            scheduleRemoval(this::remove, executor);
        }

        /** Runs {@code action}, which frees this group's copy, as a removal that others can complete. Does not block. */
        public void scheduleRemoval(Runnable action, Executor executor) {
            Removal removal = new Removal(secret, action);
            pendingRemovals.add(removal);
            executor.execute(removal);
        }

        public synchronized void remove() {
            closed = true;
            if (!removed) {
                removed = true;
                removeShared(this);
                store.remove(number);
                removalCount.incrementAndGet();
            }
        }

        /** A put or share that raced with the removal must not outlive it. */
        private void undoIfClosed() {
            if (closed) {
                removeShared(this);
                store.remove(number);
            }
        }
    }
}

package io.piececast.core.content;

import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.core.chunk.PlaintextPiece;
import io.piececast.core.chunk.Secret;
import io.piececast.spi.BlockLease;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of one durable value that are in the store: in its own stripes, or in those of earlier versions. Thread-safe.
 * Methods do I/O, though never while they hold this monitor.
 */
final class StoredPieces {
    /** The number of the stripe that the host may share. Private ones count from 0. */
    static final int HOST_STRIPE = -1;

    /** In place of the mask of a piece that another JVM has stored. */
    private static final long UNKNOWN = -1;

    /**
     * Holds one reference to {@code stripe}.
     *
     * @param blockIndex the piece's index in the value that first stored it
     * @param present the mask of the chunks that the block has
     * @param isSelfContained whether those are all of the piece's
     */
    private record Block(Stripe stripe, int blockIndex, int length, long present, boolean isSelfContained) {}

    private final EvictingStorage storage;
    private final Secret secret;
    private final PieceCipher cipher;
    private final PayloadCodec codec;
    private final Stripe hostStripe;
    private final NavigableMap<Integer, Stripe> ownStripes = new TreeMap<>();
    private final NavigableMap<Integer, Block> blocks = new TreeMap<>();
    private final Map<Stripe, Integer> blockCounts = new HashMap<>();
    private boolean closed;

    StoredPieces(EvictingStorage storage, Secret secret, PayloadCodec codec) {
        this.storage = storage;
        this.secret = secret;
        this.cipher = new PieceCipher(secret);
        this.codec = codec;
        this.hostStripe = new Stripe(storage.createGroup(secret), cipher);
        ownStripes.put(HOST_STRIPE, hostStripe);
    }

    PieceCipher cipher() {
        return cipher;
    }

    EvictingStorage.Group hostGroup() {
        return hostStripe.group;
    }

    /** Stores a borrowed piece that has the {@code present} chunks of {@code outline}. */
    void put(int stripeNumber, int index, ByteBuffer encrypted, Outline outline, long present) {
        Stripe stripe = retainOwnStripe(stripeNumber);
        if (stripe == null) {
            return;
        }
        try {
            stripe.group.put(index, encrypted);
        } catch (RuntimeException | Error e) {
            stripe.release();
            throw e;
        }
        stripe.countBlock();
        set(index, new Block(stripe, index, encrypted.remaining(), present, present == outline.fullMask()));
    }

    /** Compresses, encrypts and stores all chunks of a borrowed piece. */
    void putWhole(int stripeNumber, int index, int flags, byte[] piece, Outline outline) {
        PlaintextPiece encoded = codec.encode(index, piece, outline, outline.fullMask(), 0);
        try (BlockLease encrypted = codec.encrypt(cipher, index, flags, encoded)) {
            put(stripeNumber, index, encrypted.bytes(), outline, outline.fullMask());
        }
    }

    boolean addFromHost(int index) {
        if (get(index) != null) {
            return true;
        }
        if (!hostStripe.group.contains(index) || !hostStripe.tryRetain()) {
            return false;
        }
        hostStripe.countBlock();
        set(index, new Block(hostStripe, index, 0, UNKNOWN, false));
        return true;
    }

    /**
     * Makes a piece refer to an equal one of {@code earlier}, if that is intact. A stripe of which {@code earlier} uses less
     * than half is not referred to again, which bounds the space that replaced pieces take.
     */
    boolean tryShare(int index, StoredPieces earlier, int earlierIndex) {
        Block block = earlier.get(earlierIndex);
        if (block == null
                || !block.isSelfContained
                || !codec.hasSameCompression(earlier.codec)
                || 2 * earlier.countBlocksIn(block.stripe) < block.stripe.blockCount()) {
            return false;
        }
        PlaintextPiece encoded = decrypt(block);
        if (encoded == null || !block.stripe.tryRetain()) {
            return false;
        }
        codec.buffers().release(encoded.bytes());
        set(index, block);
        return true;
    }

    /** Returns null if the piece is absent or corrupt. */
    @Nullable
    Payload load(int index) {
        Block block = get(index);
        PlaintextPiece encoded = block == null ? null : decrypt(block);
        return encoded == null ? null : codec.decode(encoded);
    }

    /** Returns the stored piece if it has exactly the {@code present} chunks, without compressing it again. */
    Optional<BlockLease> lease(int index, long present, boolean inMemoryOnly) {
        Block block = get(index);
        if (block == null || block.present != present) {
            return Optional.empty();
        }
        if (block.stripe.cipher == cipher && block.blockIndex == index) {
            return block.stripe.group.tryGet(index, inMemoryOnly);
        }
        return Optional.ofNullable(inMemoryOnly ? null : decrypt(block))
                .map(encoded -> codec.encrypt(cipher, index, PieceCipher.REENCRYPTED, encoded));
    }

    /** Returns whether the piece is stored with every chunk of {@code mask}, as far as is known. */
    boolean hasChunks(int index, long mask) {
        Block block = get(index);
        return block != null && (mask & ~block.present) == 0;
    }

    /** Returns 0 if it is not known. */
    int getEncryptedLength(int index) {
        Block block = get(index);
        return block == null ? 0 : block.length;
    }

    void remove(int index) {
        set(index, null);
    }

    /** Drops the private stripes below {@code stripeNumber}, and the pieces below {@code index}, which they hold. */
    void dropBelow(int stripeNumber, int index) {
        drop(0, stripeNumber, index, false);
    }

    /** With {@code isFinal}, later pieces are not stored either. */
    void dropAll(boolean isFinal) {
        drop(HOST_STRIPE, Integer.MAX_VALUE, Integer.MAX_VALUE, isFinal);
    }

    private void drop(int firstStripe, int endStripe, int endIndex, boolean isFinal) {
        List<Stripe> references = new ArrayList<>();
        synchronized (this) {
            closed |= isFinal;
            Collection<Stripe> stripes =
                    ownStripes.subMap(firstStripe, endStripe).values();
            references.addAll(stripes);
            stripes.clear();
            Collection<Block> dropped = blocks.headMap(endIndex).values();
            for (Block block : dropped) {
                references.add(block.stripe);
                count(block.stripe, -1);
            }
            dropped.clear();
        }
        references.forEach(Stripe::release);
    }

    private synchronized @Nullable Stripe retainOwnStripe(int number) {
        if (closed) {
            return null;
        }
        Stripe stripe = ownStripes.computeIfAbsent(number, _ -> new Stripe(storage.createGroup(secret), cipher));
        stripe.retain();
        return stripe;
    }

    private synchronized @Nullable Block get(int index) {
        return blocks.get(index);
    }

    private synchronized int countBlocksIn(Stripe stripe) {
        return blockCounts.getOrDefault(stripe, 0);
    }

    private void set(int index, @Nullable Block block) {
        Block unused = block;
        synchronized (this) {
            if (!closed) {
                unused = block == null ? blocks.remove(index) : blocks.put(index, block);
                if (block != null) {
                    count(block.stripe, 1);
                }
                if (unused != null) {
                    count(unused.stripe, -1);
                }
            }
        }
        if (unused != null) {
            unused.stripe.release();
        }
    }

    private void count(Stripe stripe, int change) {
        blockCounts.merge(stripe, change, (count, added) -> count + added == 0 ? null : count + added);
    }

    private @Nullable PlaintextPiece decrypt(Block block) {
        try (BlockLease lease =
                block.stripe.group.tryGet(block.blockIndex, false).orElse(null)) {
            return lease == null ? null : codec.decrypt(block.stripe.cipher, block.blockIndex, lease.bytes());
        }
    }
}

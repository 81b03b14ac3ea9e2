package io.piececast.core.content;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.FetchException;
import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.EncoderContext;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.core.chunk.PieceEncoder;
import io.piececast.core.chunk.PieceWriter;
import io.piececast.core.chunk.PlaintextPiece;
import io.piececast.core.chunk.Secret;
import io.piececast.runtime.Mutations;
import io.piececast.runtime.plugin.NoCodec;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginKind;
import io.piececast.storage.offheap.OffHeapStoreProvider;
import io.piececast.testkit.PluginRig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Properties;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pieces from a peer that holds the token, and so encrypts correctly. */
class ContentPinTest {
    private static final int PIECE_SIZE = 4096;
    private static final CompressionCodec CODEC = new NoCodec();

    private final SplittableRandom random = new SplittableRandom(5);
    private final Secret secret = Secret.generate(random);
    private final PieceCipher cipher = new PieceCipher(secret);
    private final PayloadCodec payloadCodec = new PayloadCodec(CODEC, PIECE_SIZE);
    private final byte[] value = Mutations.randomBytes(random, 8 * PIECE_SIZE);
    private final PluginRig rig = new PluginRig();
    private EvictingStorage storage;
    private ChunkSource origin;
    private ChunkSource receiver;

    @BeforeEach
    void openSources(@TempDir Path directory) {
        Properties settings = new Properties();
        settings.setProperty("piececast.store.dir", directory.toString());
        BlockStore store = rig.create(PluginKind.STORE, new OffHeapStoreProvider(), settings);
        storage = new EvictingStorage(store, false, () -> false);
        origin = encode(value);
        receiver = new ReadOptions(CODEC, null, null, null).createSource(storage, secret, origin.layout());
    }

    @AfterEach
    void closeStore() {
        rig.close();
    }

    @Test
    void aPieceWithOtherBytesIsNeitherStoredNorRelayed() {
        fetchRoot(origin);
        byte[] forged = value.clone();
        forged[100]++;

        assertThat(fetch(encode(forged), 0, ChunkSource.WHOLE)).isEqualTo(ChunkSource.Verdict.CORRUPT);
        assertThat(receiver.lease(0, ChunkSource.WHOLE, false)).isEmpty();
        assertThat(fetch(origin, 0, ChunkSource.WHOLE)).isEqualTo(ChunkSource.Verdict.ACCEPTED);
    }

    @Test
    void aPieceOfTheValueIsRejectedAtAnotherIndex() {
        fetchRoot(origin);
        try (BlockLease lease = origin.lease(1, ChunkSource.WHOLE, false).orElseThrow()) {
            PlaintextPiece encoded = payloadCodec.decrypt(cipher, 1, lease.bytes());

            assertThat(accept(encoded)).isEqualTo(ChunkSource.Verdict.CORRUPT);
        }
    }

    @Test
    void theRootIndexOfOtherBytesFailsTheFetch() {
        byte[] forged = value.clone();
        forged[0]++;

        assertThatThrownBy(() -> fetchRoot(encode(forged)))
                .isInstanceOf(FetchException.class)
                .hasMessageContaining("does not match the digest");
    }

    @Test
    void chunksThatAreFalselyCalledDuplicatesAreRequestedAgain() throws IOException {
        fetchRoot(origin);
        Payload genuine = payloadCodec.decode(decryptFirstPiece());
        Outline outline = genuine.computeOutline();
        PlaintextPiece withoutFirstChunk = payloadCodec.encode(0, genuine.bytes(), outline, outline.fullMask() - 1, 1);

        assertThat(accept(withoutFirstChunk)).isEqualTo(ChunkSource.Verdict.ACCEPTED);
        assertThat(receiver.load(0, null, null)).isNull();
        assertThat(receiver.getMask(0)).isEqualTo(outline.fullMask());
        assertThat(accept(payloadCodec.encode(0, genuine.bytes(), outline, outline.fullMask() - 1, 1)))
                .isEqualTo(ChunkSource.Verdict.UNUSABLE);
        assertThat(fetch(origin, 0, receiver.getMask(0))).isEqualTo(ChunkSource.Verdict.ACCEPTED);
        assertThat(receiver.load(0, null, null).asBuffer()).isEqualTo(ByteBuffer.wrap(value, 0, outline.pieceLength()));
    }

    @Test
    void aMalformedPayloadGivesTheRightBytesOrNone() throws IOException {
        fetchRoot(origin);
        PlaintextPiece genuine = decryptFirstPiece();
        int contentLength = payloadCodec.decode(decryptFirstPiece()).pieceLength();
        byte[] trailer = Arrays.copyOfRange(genuine.bytes(), contentLength, genuine.length());
        int rejectedCount = 0;
        for (int round = 0; round < 2000; round++) {
            ByteBuffer mutated = ByteBuffer.wrap(payloadCodec.acquireBuffer())
                    .put(genuine.bytes(), 0, contentLength)
                    .put(Mutations.mutate(trailer, random));
            PlaintextPiece encoded = new PlaintextPiece(mutated.array(), mutated.position(), random.nextInt(4) == 0);
            if (accept(encoded) == ChunkSource.Verdict.ACCEPTED) {
                assertThat(receiver.load(0, null, null).asBuffer()).isEqualTo(ByteBuffer.wrap(value, 0, contentLength));
            } else {
                rejectedCount++;
            }
        }

        assertThat(rejectedCount).isBetween(1000, 1999);
    }

    private PlaintextPiece decryptFirstPiece() {
        try (BlockLease lease = origin.lease(0, ChunkSource.WHOLE, false).orElseThrow()) {
            return payloadCodec.decrypt(cipher, 0, lease.bytes());
        }
    }

    private ChunkSource.Verdict accept(PlaintextPiece firstPiece) {
        try (BlockLease lease = payloadCodec.encrypt(cipher, 0, 0, firstPiece)) {
            return receiver.accept(0, receiver.getMask(0), lease.bytes()).verdict();
        }
    }

    private void fetchRoot(ChunkSource source) {
        assertThat(receiver.planFetch(new BitSet(), () -> {}).isContent()).isFalse();
        assertThat(fetch(source, 0, ChunkSource.ROOT)).isEqualTo(ChunkSource.Verdict.ACCEPTED);
        assertThat(receiver.planFetch(new BitSet(), () -> {}).isContent()).isTrue();
    }

    private ChunkSource.Verdict fetch(ChunkSource source, int index, long mask) {
        try (BlockLease lease = source.lease(index, mask, false).orElseThrow()) {
            return receiver.accept(index, mask, lease.bytes()).verdict();
        }
    }

    private ChunkSource encode(byte[] bytes) {
        EncoderContext context = new EncoderContext(storage, secret, CODEC, bytes.length, EncoderContext.Sharing.NEVER);
        PieceEncoder encoder = new DurableEncoder(context, new Chunker(PIECE_SIZE, 256), null);
        PieceWriter writer = new PieceWriter(encoder, Runnable::run, PIECE_SIZE, Long.MAX_VALUE, () -> {});
        writer.write(bytes, 0, bytes.length);
        writer.finish();
        return encoder.finish(bytes.length);
    }
}

package io.piececast.core.content;

import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.PieceSink;
import io.piececast.core.chunk.PieceWriter;
import io.piececast.spi.LocalCopyFinder;
import io.piececast.spi.StreamView;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** Hashes the pieces of a stream, and builds its {@link ContentIndex}. */
final class OutlineCollector implements PieceSink {
    private static final int READ_BYTES = 256 << 10;

    private final Chunker chunker;
    private final Map<Integer, Outline> outlines = new ConcurrentSkipListMap<>();
    private byte[] head = {};

    OutlineCollector(Chunker chunker) {
        this.chunker = chunker;
    }

    /** Indexes all of {@code view}, or the part before a failed read. Calls {@code onProgress} often. */
    static ContentIndex indexView(StreamView view, long maxLength, Chunker chunker, Runnable onProgress) {
        OutlineCollector collector = new OutlineCollector(chunker);
        PieceWriter writer =
                new PieceWriter(collector, Runnable::run, chunker.maxPieceSize(), Long.MAX_VALUE, onProgress);
        long indexableLength = (long) chunker.chunkSize() * (PieceLayout.MAX_PIECES - 1);
        try {
            copy(view, Math.min(view.length(), Math.min(maxLength, indexableLength)), writer);
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot index all of a local copy", e);
        }
        writer.finish();
        return collector.finish();
    }

    /** Writes the first {@code length} bytes of {@code view}. */
    static void copy(StreamView view, long length, OutputStream out) throws IOException {
        byte[] buffer = new byte[(int) Math.min(READ_BYTES, length)];
        for (long offset = 0; offset < length; offset += buffer.length) {
            int count = (int) Math.min(buffer.length, length - offset);
            view.read(offset, ByteBuffer.wrap(buffer, 0, count));
            out.write(buffer, 0, count);
        }
    }

    @Override
    public int[] split(int index, byte[] buffer, int length, boolean isEnd) {
        if (index == 0) {
            head = Arrays.copyOf(buffer, Math.min(length, LocalCopyFinder.HEAD_LENGTH));
        }
        return chunker.split(index, buffer, length, isEnd);
    }

    @Override
    public void store(int index, byte[] plain, int[] offsets) {
        var _ = add(index, plain, offsets);
    }

    Outline add(int index, byte[] plain, int[] offsets) {
        Outline outline = new Outline(offsets, plain, ChunkSource.WHOLE, ByteBuffer.allocate(0));
        outlines.put(index, outline);
        return outline;
    }

    ContentIndex finish() {
        return ContentIndex.of(chunker, List.copyOf(outlines.values()), head);
    }
}

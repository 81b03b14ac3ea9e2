package io.piececast.core.torrent;

import io.piececast.core.chunk.PieceReader;
import io.piececast.core.content.DurableStream;
import io.piececast.core.content.ReadOptions;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.FormatContext;
import io.piececast.spi.LocalCopyFinder;
import io.piececast.spi.StreamView;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The context and the stream of one call of a format at a reader. A durable value is fetched only from the first read on,
 * since the format may first say where its files are, and what there is to build on. For one thread.
 */
final class FormatRead extends InputStream implements FormatContext {
    private final FormatContext context;
    private final CompressionCodec codec;
    private final @Nullable StreamView previous;
    private final Function<ReadOptions, PieceReader> opener;
    private @Nullable StreamView view;
    private @Nullable LocalCopyFinder finder;
    private @Nullable PieceReader reader;

    FormatRead(
            FormatContext context,
            CompressionCodec codec,
            @Nullable StreamView previous,
            Function<ReadOptions, PieceReader> opener) {
        this.context = context;
        this.codec = codec;
        this.previous = previous;
        this.opener = opener;
    }

    @Nullable
    StreamView view() {
        return view;
    }

    PieceReader getReader() {
        if (reader == null) {
            reader = opener.apply(new ReadOptions(codec, view, previous, finder));
        }
        return reader;
    }

    @Override
    public int read() throws IOException {
        return getReader().read();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return getReader().read(target, offset, length);
    }

    @Override
    public int available() {
        return reader == null ? 0 : reader.available();
    }

    @Override
    public void setStreamView(StreamView formatView) {
        view = formatView;
    }

    @Override
    public void setLocalCopyFinder(LocalCopyFinder copyFinder) {
        finder = copyFinder;
    }

    @Override
    public Optional<StreamView> findPreviousView() {
        return DurableStream.findView(previous);
    }

    @Override
    public ClassLoader classLoader() {
        return context.classLoader();
    }

    @Override
    public void progress() {
        context.progress();
    }

    @Override
    public void onDestroy(Runnable action) {
        context.onDestroy(action);
    }

    @Override
    public void writeObject(@Nullable Object value, OutputStream out) throws IOException {
        context.writeObject(value, out);
    }

    @Override
    public @Nullable Object readObject(InputStream in) throws IOException, ClassNotFoundException {
        return context.readObject(in);
    }
}

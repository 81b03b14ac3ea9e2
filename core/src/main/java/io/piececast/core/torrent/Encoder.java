package io.piececast.core.torrent;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import io.piececast.SerializationException;
import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.EncoderContext;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.FixedEncoder;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceEncoder;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.chunk.PieceWriter;
import io.piececast.core.chunk.Secret;
import io.piececast.core.content.Chunker;
import io.piececast.core.content.DurableEncoder;
import io.piececast.core.swarm.policy.PieceSizePolicy;
import io.piececast.runtime.plugin.DefaultFormatContext;
import io.piececast.spi.FileFormat;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.RetainedStream;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Turns a value into stored pieces. Thread-safe. */
final class Encoder {
    /** A feed's version is durable whatever its format, and shares pieces with {@code previous}. */
    record Input(
            @Nullable Object value,
            long minBytes,
            boolean isVersion,
            @Nullable RetainedStream previous) {}

    record Encoded(Manifest.Plugins plugins, PieceSet pieceSet) {}

    private final PluginContext context;
    private final EvictingStorage storage;
    private final Executor encryptionExecutor;

    Encoder(PluginContext context, EvictingStorage storage, Executor encryptionExecutor) {
        this.context = context;
        this.storage = storage;
        this.encryptionExecutor = encryptionExecutor;
    }

    /** Returns null if the value has fewer than {@code minBytes}. Leaves nothing in the store then, or if it throws. */
    @Nullable
    Encoded encode(Input input, Secret secret, String codec, PieceSizePolicy pieceSizes, boolean withinHost) {
        Manifest.Plugins plugins = choosePlugins(input.value(), codec);
        ValueFormat format = context.plugin(PluginKind.FORMAT, plugins.format());
        OptionalLong size = getSize(format, input.value());
        Optional<Long> blockSize = context.config().find(TorrentConfigKeys.BLOCK_SIZE);
        EncoderContext encoderContext = createContext(secret, codec, size, withinHost);
        int pieceSize;
        PieceEncoder encoder;
        if (input.isVersion()
                || (format instanceof FileFormat files && files.isDurable(requireNonNull(input.value())))) {
            Chunker ideal = Chunker.choose(size, pieceSizes.choosePieceSize(size), blockSize.map(Long::intValue));
            Chunker chunker = DurableEncoder.findChunker(input.previous())
                    .filter(earlier -> earlier.isCloseTo(ideal))
                    .orElse(ideal);
            pieceSize = chunker.maxPieceSize();
            encoder = new DurableEncoder(encoderContext, chunker, input.previous());
        } else {
            pieceSize = blockSize.isPresent() ? blockSize.get().intValue() : pieceSizes.choosePieceSize(size);
            encoder = new FixedEncoder(encoderContext, pieceSize);
        }
        ChunkSource source = write(input, format, size, encoder, pieceSize);
        return source == null ? null : new Encoded(plugins, new PieceSet(source, true));
    }

    /** Returns the pieces of {@code value} if {@code earlier} pins its bytes. Otherwise it leaves nothing in the store. */
    Optional<PieceSet> encodeAgain(Object value, Manifest earlier) {
        PieceLayout layout = earlier.layout();
        if (!layout.isDurable()
                || !earlier.plugins()
                        .equals(choosePlugins(value, earlier.plugins().codec()))) {
            return Optional.empty();
        }
        ValueFormat format = context.plugin(PluginKind.FORMAT, earlier.plugins().format());
        OptionalLong size = getSize(format, value);
        // The host shares nothing, since the content may turn out to be other than the token's.
        EncoderContext encoderContext = new EncoderContext(
                storage,
                earlier.secret(),
                context.plugin(PluginKind.CODEC, earlier.plugins().codec()),
                0,
                EncoderContext.Sharing.NEVER);
        Chunker chunker = new Chunker(layout.pieceSize(), layout.requirePin().chunkSize());
        PieceEncoder encoder = new DurableEncoder(encoderContext, chunker, null);
        ChunkSource source =
                requireNonNull(write(new Input(value, 0, true, null), format, size, encoder, layout.pieceSize()));
        if (!layout.requirePin().equals(source.layout().pin())) {
            source.close(Runnable::run);
            return Optional.empty();
        }
        return Optional.of(new PieceSet(source, true));
    }

    private Manifest.Plugins choosePlugins(@Nullable Object value, String codec) {
        String transport = name(PluginKind.TRANSPORT);
        return value instanceof RetainedStream stream
                ? new Manifest.Plugins(transport, codec, stream.serializer(), stream.format())
                : new Manifest.Plugins(transport, codec, name(PluginKind.SERIALIZER), context.formatFor(value));
    }

    private OptionalLong getSize(ValueFormat format, @Nullable Object value) {
        ValueLoader.checkPlaintextAllowed(context.config(), format);
        return value instanceof RetainedStream stream ? OptionalLong.of(stream.length()) : format.sizeOf(value);
    }

    private EncoderContext createContext(Secret secret, String codec, OptionalLong size, boolean withinHost) {
        return new EncoderContext(
                storage,
                secret,
                context.plugin(PluginKind.CODEC, codec),
                size.orElse(Long.MAX_VALUE),
                withinHost ? EncoderContext.Sharing.AT_ONCE : EncoderContext.Sharing.ON_DEMAND);
    }

    private @Nullable ChunkSource write(
            Input input, ValueFormat format, OptionalLong size, PieceEncoder encoder, int pieceSize) {
        Optional<Long> configuredMaxSize = context.config().find(TorrentConfigKeys.VALUE_MAX_SIZE);
        long maxSize = configuredMaxSize.isPresent()
                ? configuredMaxSize.get()
                : storage.usage().capacity();
        // A format that knows the size beforehand does not recurse through the value.
        Runnable beforePiece = size.isPresent() ? StackHeadroom.NO_CHECK : StackHeadroom.CHECK;
        PieceWriter writer = new PieceWriter(encoder, encryptionExecutor, pieceSize, maxSize, beforePiece);
        ChunkSource source = null;
        try {
            writer.checkSizeLimits(size.orElse(0));
            serialize(format, input.value(), writer);
            if (writer.size() >= input.minBytes()) {
                writer.finish();
                source = encoder.finish(writer.size());
            }
            return source;
        } finally {
            if (source == null) {
                writer.abort();
                encoder.abort();
            }
        }
    }

    private void serialize(ValueFormat format, @Nullable Object value, PieceWriter writer) {
        try {
            if (value instanceof RetainedStream stream) {
                DurableEncoder.copy(stream, writer);
                return;
            }
            format.write(value, writer, new DefaultFormatContext(context, name(PluginKind.SERIALIZER), _ -> {}));
        } catch (StackOverflowError e) {
            // The manager retries on a large stack when it finds this cause.
            throw new SerializationException(
                    "This " + describeType(value)
                            + " is nested too deeply to serialize, or a writeObject or writeReplace"
                            + " method recurses without end. Hold a long chain of objects in a list or an array.",
                    e);
        } catch (IOException | RuntimeException e) {
            writer.throwIfFailed();
            throw e instanceof BroadcastException known
                    ? known
                    : new SerializationException("This " + describeType(value) + " could not be serialized: " + e, e);
        }
    }

    private String name(PluginKind<?> kind) {
        return context.config().get(kind.key());
    }

    private static String describeType(@Nullable Object value) {
        return value == null ? "null" : value.getClass().getTypeName();
    }
}

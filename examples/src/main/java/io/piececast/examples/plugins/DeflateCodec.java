package io.piececast.examples.plugins;

import io.piececast.spi.CompressionCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** The JDK's zlib. It keeps no state, so threads can share it. */
record DeflateCodec(int level) implements CompressionCodec {
    @Override
    public int maxCompressedLength(int length) {
        return length + length / 8 + 64;
    }

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        Deflater deflater = new Deflater(level);
        try {
            // The buffers are borrowed, so only duplicates may be advanced.
            deflater.setInput(source.duplicate());
            deflater.finish();
            ByteBuffer out = target.duplicate();
            while (!deflater.finished()) {
                deflater.deflate(out);
            }
            return out.position() - target.position();
        } finally {
            deflater.end();
        }
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(source.duplicate());
            int length = inflater.inflate(target.duplicate());
            if (!inflater.finished()) {
                throw new IOException("The block is truncated, or holds more than " + target.remaining() + " bytes");
            }
            return length;
        } catch (DataFormatException e) {
            throw new IOException("The block is corrupt", e);
        } finally {
            inflater.end();
        }
    }
}

package io.piececast.table;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/** What surrounds the fields of a header: the magic number and a version before them, and a CRC32C after them. */
final class HeaderFrame {
    private static final int MAGIC = 0x50435442; // PCTB

    interface FieldReader<T> {
        T read(DataInputStream in, int version) throws IOException;
    }

    interface FieldWriter {
        void write(DataOutputStream out) throws IOException;
    }

    private HeaderFrame() {}

    static <T> T read(InputStream source, int minVersion, int maxVersion, FieldReader<T> reader) throws IOException {
        CheckedInputStream checked = new CheckedInputStream(source, new CRC32C());
        DataInputStream in = new DataInputStream(checked);
        int magic = in.readInt();
        if (magic != MAGIC) {
            throw CorruptionErrors.of("expected magic 0x%08x, got 0x%08x".formatted(MAGIC, magic));
        }
        int version = in.readInt();
        if (version < minVersion || version > maxVersion) {
            throw new IOException("The table has layout version " + version + ", and this JVM reads version "
                    + maxVersion + ". Use the same release of piececast-table on both sides");
        }
        T header = reader.read(in, version);
        if ((int) checked.getChecksum().getValue() != in.readInt()) {
            throw CorruptionErrors.of("its header fails its checksum");
        }
        return header;
    }

    static void write(OutputStream target, int version, FieldWriter writer) throws IOException {
        CheckedOutputStream checked = new CheckedOutputStream(target, new CRC32C());
        DataOutputStream out = new DataOutputStream(checked);
        out.writeInt(MAGIC);
        out.writeInt(version);
        writer.write(out);
        out.writeInt((int) checked.getChecksum().getValue());
    }
}

package io.piececast.feed.state;

import io.piececast.feed.state.FeedManifest.StoredChange;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The bytes of a {@link FeedManifest}, which are stored data, in {@link DataOutput}'s encodings. Each list starts with
 * its length as an int.
 *
 * <pre>
 * manifest  versions, whole values, changes
 * version   long number, long publishedAtMillis, UTF format, UUID content
 * whole     UUID content, boolean isPacked, packed or unpacked
 * change    UUID from, packed, UUID to
 * packed    UTF format, UTF serializer, long size, list of UTF file names, int listOffset, int segmentCount
 * unpacked  UTF format, UTF serializer, long size, UTF directory name, list of (UTF path, int CRC-32C)
 * </pre>
 */
final class ManifestCodec {
    private ManifestCodec() {}

    static byte[] encode(FeedManifest manifest) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutput out = new DataOutputStream(bytes);
        out.writeInt(manifest.versions().size());
        for (StoredVersion version : manifest.versions()) {
            out.writeLong(version.version());
            out.writeLong(version.publishedAtMillis());
            out.writeUTF(version.format());
            writeId(out, version.contentId());
        }
        out.writeInt(manifest.wholeValues().size());
        for (Map.Entry<UUID, StoredValue> whole : manifest.wholeValues().entrySet()) {
            writeId(out, whole.getKey());
            out.writeBoolean(whole.getValue() instanceof StoredValue.Packed);
            writeValue(out, whole.getValue());
        }
        out.writeInt(manifest.changes().size());
        for (StoredChange change : manifest.changes().values()) {
            writeId(out, change.fromContentId());
            writeValue(out, change.value());
            writeId(out, change.toContentId());
        }
        return bytes.toByteArray();
    }

    /** {@code bytes} have been verified. */
    static FeedManifest decode(byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        List<StoredVersion> versions = new ArrayList<>();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            versions.add(new StoredVersion(in.readLong(), in.readLong(), in.readUTF(), readId(in)));
        }
        Map<UUID, StoredValue> wholeValues = new LinkedHashMap<>();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            wholeValues.put(readId(in), in.readBoolean() ? readPacked(in) : readUnpacked(in));
        }
        List<StoredChange> changes = new ArrayList<>();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            changes.add(new StoredChange(readId(in), readPacked(in), readId(in)));
        }
        return new FeedManifest(versions, wholeValues, Map.of()).withChanges(changes);
    }

    private static void writeValue(DataOutput out, StoredValue value) throws IOException {
        out.writeUTF(value.format());
        out.writeUTF(value.serializer());
        out.writeLong(value.sizeBytes());
        switch (value) {
            case StoredValue.Packed packed -> {
                out.writeInt(packed.fileNames().size());
                for (String fileName : packed.fileNames()) {
                    out.writeUTF(fileName);
                }
                out.writeInt(packed.listOffset());
                out.writeInt(packed.segmentCount());
            }
            case StoredValue.Unpacked unpacked -> {
                out.writeUTF(unpacked.directoryName());
                out.writeInt(unpacked.checksums().size());
                for (Map.Entry<String, Integer> file : unpacked.checksums().entrySet()) {
                    out.writeUTF(file.getKey());
                    out.writeInt(file.getValue());
                }
            }
        }
    }

    private static StoredValue.Packed readPacked(DataInput in) throws IOException {
        return new StoredValue.Packed(
                in.readUTF(), in.readUTF(), in.readLong(), readNames(in), in.readInt(), in.readInt());
    }

    private static StoredValue.Unpacked readUnpacked(DataInput in) throws IOException {
        return new StoredValue.Unpacked(in.readUTF(), in.readUTF(), in.readLong(), in.readUTF(), readChecksums(in));
    }

    private static List<String> readNames(DataInput in) throws IOException {
        List<String> names = new ArrayList<>();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            names.add(in.readUTF());
        }
        return names;
    }

    private static Map<String, Integer> readChecksums(DataInput in) throws IOException {
        Map<String, Integer> checksums = new LinkedHashMap<>();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            checksums.put(in.readUTF(), in.readInt());
        }
        return checksums;
    }

    private static void writeId(DataOutput out, UUID id) throws IOException {
        out.writeLong(id.getMostSignificantBits());
        out.writeLong(id.getLeastSignificantBits());
    }

    private static UUID readId(DataInput in) throws IOException {
        return new UUID(in.readLong(), in.readLong());
    }
}

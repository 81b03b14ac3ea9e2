package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.spi.FormatProvider;
import io.piececast.testkit.FileFormatContract;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableFormatTest extends FileFormatContract {
    private final FormatFixture formats = new FormatFixture(true);

    @Override
    protected FormatProvider provider() {
        return new TableFormatProvider();
    }

    @Override
    protected List<Object> samples() {
        return List.of(
                BroadcastTable.copyOf(Map.of()),
                BroadcastTable.copyOf(TableSamples.strings(500)),
                BroadcastTable.copyOf(Map.of(1, new byte[EntryBuffer.BLOCK_BYTES + 1], 2, new byte[3])),
                BroadcastTable.copyOf(Map.of(1L, new TableSamples.PointRow(1, 2, true))),
                BroadcastTable.copyOf(Map.of(URI.create("urn:a"), 1), new TableSamples.UriKeyCodec()),
                BroadcastMultiTable.copyOf(Map.of("a", List.of(1, 2))),
                BroadcastTable.copyOf(Map.of("wait", Duration.ofDays(2)), new TableSamples.DurationValueCodec()));
    }

    @Test
    void rejectsAnotherLayoutVersion() throws IOException {
        byte[] bytes = formats.write(BroadcastTable.copyOf(Map.of("a", 1)));
        ByteBuffer.wrap(bytes).putInt(4, 1);

        assertThatThrownBy(() -> read(bytes)).hasMessageContainingAll("layout version 1", "reads version 2");
    }

    /** Authenticated encryption normally rejects corrupt bytes before a format reads them. */
    @Test
    void rejectsEveryCorruptByte() throws Exception {
        byte[] whole = formats.write(BroadcastTable.copyOf(TableSamples.strings(20)));
        for (int offset = 0; offset < whole.length; offset++) {
            for (int flippedBits : new int[] {1, 0x7f, 0xff}) {
                byte[] bytes = whole.clone();
                bytes[offset] ^= (byte) flippedBits;
                assertThatThrownBy(() -> read(bytes)).isInstanceOf(IOException.class);
            }
        }
    }

    @Test
    void corruptSerializedEntriesAreRejectedOrStayWithinTheTable() throws Exception {
        BroadcastTable<String, String> table = BroadcastTable.copyOf(TableSamples.strings(20));
        ByteArrayOutputStream serialized = new ByteArrayOutputStream();
        formats.writeObject(table, serialized);
        int rejectedCount = 0;
        // One byte of the JDK's framing follows the entries.
        for (int offset = serialized.size() - 1 - (int) table.byteSize(); offset < serialized.size() - 1; offset++) {
            for (int corruptByte : new int[] {0, 0x7f, 0xff}) {
                byte[] bytes = serialized.toByteArray();
                bytes[offset] = (byte) corruptByte;
                try {
                    assertThat(List.copyOf(
                                    ((Map<?, ?>) formats.readObject(new ByteArrayInputStream(bytes))).entrySet()))
                            .hasSize(20);
                } catch (IOException expected) {
                    rejectedCount++;
                }
            }
        }
        assertThat(rejectedCount).isGreaterThan(100);
    }

    /** Values of many lengths put some entries in their slots and the others in the overflow area. */
    @Test
    void longEntriesDoNotWidenTheSlots() {
        Map<String, String> map = TableSamples.strings(20_000);
        IntStream.range(0, 500).forEach(i -> map.put("key " + i, "x".repeat(i == 0 ? 3 << 20 : i)));
        BroadcastTable<String, String> table = BroadcastTable.copyOf(map);

        assertThat(table.layers().base().layout.slotWidth()).isEqualTo(30);
        assertThat(map.equals(table) && table.equals(map)).isTrue();
    }

    @Test
    void rejectsTruncatedFile(@TempDir Path directory) throws Exception {
        formats.sendToFiles(BroadcastTable.copyOf(TableSamples.strings(20)), directory, Runnable::run);
        Files.write(directory.resolve(SegmentWriter.FILE_NAME), new byte[5]);

        assertThatThrownBy(() -> formats.open(directory, end -> {})).hasMessageContaining("truncated");
    }

    /** A copy uses several threads, which append their blocks in any order. */
    @Test
    void equalEntriesGiveEqualStreamsInAnyOrder() throws IOException {
        Map<String, String> map = TableSamples.strings(120_000);
        IntStream.range(0, 500).forEach(i -> map.put("key " + i, "x".repeat(i)));
        BroadcastTable<String, String> copy = BroadcastTable.copyOf(map);
        BroadcastTable<String, String> built = BroadcastTable.builder(String.class, String.class)
                .putAll(new TreeMap<>(map))
                .build();

        assertThat(Arrays.mismatch(formats.write(copy), formats.write(built))).isEqualTo(-1);
    }

    private Map<?, ?> read(byte[] bytes) throws IOException, ClassNotFoundException {
        return (Map<?, ?>) FormatFixture.TABLES.read(new ByteArrayInputStream(bytes), formats);
    }
}

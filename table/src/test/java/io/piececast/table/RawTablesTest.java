package io.piececast.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.table.raw.RawTableReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RawTablesTest {
    @Test
    void groupedValuesKeepTheirOrder() throws IOException {
        byte[] source = "abc".getBytes(UTF_8);
        try (var writer = RawTables.openWriter(BroadcastTable.builder(byte[].class, byte[].class))) {
            writer.add(source, 0, 1, source, 2, 1);
            writer.add(source, 0, 0, source, 0, 3);
            writer.add(source, 0, 1, source, 0, 2);
            try (RawTableReader reader = RawTables.openReader(writer.buildGrouped())) {
                assertThat(reader.find(source, 1, 1)).isFalse();
                assertThat(reader.find(source, 0, 1)).isTrue();
                assertThat(readValue(reader)).isEqualTo("cab");
                Map<String, String> entries = new HashMap<>();
                while (reader.next()) {
                    entries.put(new String(reader.copyKey(), UTF_8), readValue(reader));
                }
                assertThat(entries).isEqualTo(Map.of("a", "cab", "", "abc"));
            }
        }
    }

    @Test
    void aReaderKeepsAReleasedTableMappedUntilItCloses() {
        BroadcastTable<Long, byte[]> table = BroadcastTable.copyOf(Map.of(7L, new byte[1 << 20]));
        RawTableReader reader = RawTables.openReader(table);
        table.release();
        assertThat(reader.find(7)).isTrue();
        assertThat(reader.valueLength()).isEqualTo(1 << 20);
        reader.close();
        assertThat(reader.image().scope().isAlive()).isFalse();
    }

    @Test
    void aFixedWidthKeyOfAnotherLengthIsRejected() {
        try (var writer = RawTables.openWriter(BroadcastTable.builder(Long.class, byte[].class))) {
            assertThatThrownBy(() -> writer.add(new byte[4], 0, 4, new byte[0], 0, 0))
                    .hasMessage("length 4 is not the type's 8");
        }
    }

    private static String readValue(RawTableReader reader) {
        return new String(Segments.copyToArray(reader.image(), reader.valueOffset(), reader.valueLength()), UTF_8);
    }
}

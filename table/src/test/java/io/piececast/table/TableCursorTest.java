package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.piececast.BroadcastException;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableCursorTest {
    record Location(String country, Integer floor) {}

    record Account(String name, Location location, long balance, Float rate, boolean active, DayOfWeek payday) {}

    private final BroadcastTable<String, Account> accounts = BroadcastTable.copyOf(Map.of(
            "Åse", new Account("n".repeat(300), new Location("NO", 3), -5, 0.5f, true, DayOfWeek.FRIDAY),
            "Bo", new Account(null, null, 7, null, false, null)));
    private final TableCursor<String, Account> cursor = accounts.cursor();

    @Test
    void readsAndComparesFields() {
        assertThat(cursor.seek("Åse")).isTrue();

        assertThat(cursor.getLong("balance")).isEqualTo(-5);
        assertThat(cursor.getLong("location.floor")).isEqualTo(3);
        assertThat(cursor.getDouble("rate")).isEqualTo(0.5);
        assertThat(cursor.getBoolean("active")).isTrue();
        assertThat(cursor.get("location")).isEqualTo(new Location("NO", 3));
        assertThat(cursor.fieldEquals("location.country", "NO")).isTrue();
        assertThat(cursor.fieldEquals("location.country", "N")).isFalse();
        assertThat(cursor.fieldEquals("location.floor", 3L)).isFalse();
        assertThat(cursor.fieldEquals("payday", DayOfWeek.FRIDAY)).isTrue();
        assertThat(cursor.isNull("name")).isFalse();
        assertThat(cursor.valueEquals(accounts.get("Åse"))).isTrue();
        assertThat(cursor.valueEquals(accounts.get("Bo"))).isFalse();
        assertThat(cursor.next()).isFalse();
    }

    @Test
    void fieldsOfANullRecordAreNull() {
        assertThat(cursor.seek("Bo")).isTrue();

        assertThat(cursor.getLong("balance")).isEqualTo(7);
        assertThat(Stream.of("name", "location", "location.floor", "rate")).allMatch(cursor::isNull);
        assertThat(cursor.fieldEquals("name", "")).isFalse();
        assertThatNullPointerException()
                .isThrownBy(() -> cursor.getDouble("rate"))
                .withMessageContaining("'rate' is null");
    }

    @Test
    void invalidReadsNameTheirCause() {
        assertThatIllegalStateException().isThrownBy(cursor::get).withMessageContaining("seek()");
        cursor.seek("Åse");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cursor.get("location.city"))
                .withMessageContainingAll("location.city", "[country, floor]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cursor.get("name.length"))
                .withMessageContaining("not a record");
        assertThatThrownBy(() -> cursor.getLong("name"))
                .isInstanceOf(ClassCastException.class)
                .hasMessageContaining("String");
        assertThat(cursor.seek("absent")).isFalse();
        assertThatIllegalStateException().isThrownBy(cursor::get);
        cursor.seek("Bo");
        accounts.release();
        assertThatThrownBy(() -> cursor.getLong("balance")).isInstanceOf(BroadcastException.class);
    }

    @Test
    void exposesTheBytesOfEachRow() {
        TableCursor<byte[], byte[]> rows = BroadcastMultiTable.builder(byte[].class, byte[].class)
                .put(new byte[] {1, 2}, new byte[] {3})
                .put(new byte[] {1}, new byte[] {4})
                .put(new byte[] {1, 2}, new byte[0])
                .put(new byte[] {1, 2}, new byte[300])
                .build()
                .cursor();
        List<byte[]> visited = new ArrayList<>();

        for (boolean found = rows.seek(new byte[] {0, 1, 2, 3}, 1, 2); found; found = rows.next()) {
            assertThat(rows.segment().isReadOnly()).isTrue();
            visited.add(rows.segment()
                    .asSlice(rows.valueOffset(), rows.valueLength())
                    .toArray(ValueLayout.JAVA_BYTE));
        }

        assertThat(visited).containsExactly(new byte[] {3}, new byte[0], new byte[300]);
    }

    /** It holds without escape analysis too, so the state of the JIT compiler does not matter. */
    @Test
    void seeksAndFieldReadsAllocateNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int readCount = 20_000;
        readFields(readCount);
        long before = threads.getCurrentThreadAllocatedBytes();

        long sum = readFields(readCount);

        // The smallest object takes 16 bytes.
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(8L * readCount);
        assertThat(sum).isEqualTo(-5L * readCount);
    }

    private long readFields(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            if (cursor.seek("Åse") && cursor.fieldEquals("location.country", "NO") && cursor.getDouble("rate") > 0) {
                sum += cursor.getLong("balance");
            }
        }
        return sum;
    }
}

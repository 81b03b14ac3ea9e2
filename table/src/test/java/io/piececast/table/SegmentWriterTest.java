package io.piececast.table;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Managers open and close during a build, so files may be allowed for some blocks and not for others. */
class SegmentWriterTest {
    private static final int BLOCK_SIZE = 700_001;

    private boolean filesAllowed;

    /** In {@code blocks}, F is a block that may go to a file, and M one that must stay in memory. */
    @ParameterizedTest
    @CsvSource({
        "MMMMMMM, false, 0",
        "MMMMMMM, true, 0",
        "FFFFFFF, false, 7",
        "FFFFFFF, true, 7",
        "MMFFFFF, false, 7",
        "MMFFFFF, true, 0",
        "FFFFMMM, false, 4",
        "FFFFMMM, true, 4",
        "FFMMFFM, false, 6"
    })
    void resultHasEveryBlockInOrder(String blocks, boolean capacityKnown, int blocksInFile, @TempDir Path directory)
            throws IOException {
        StorageTarget storage = new StorageTarget() {
            @Override
            public boolean shouldUseFile(long size) {
                return filesAllowed;
            }

            @Override
            public FileChannel create(String part) throws IOException {
                return StorageTarget.inDirectory(directory, () -> {}).create(part);
            }
        };
        LayerMemory memory = LayerMemory.createOffHeap();
        long capacity = capacityKnown ? (long) blocks.length() * BLOCK_SIZE : SegmentWriter.UNKNOWN_CAPACITY;
        ByteArrayOutputStream expected = new ByteArrayOutputStream();
        Random random = new Random(1);
        byte[] block = new byte[BLOCK_SIZE + 9];

        try (SegmentWriter writer = new SegmentWriter(memory, storage, capacity)) {
            for (int i = 0; i < blocks.length(); i++) {
                filesAllowed = blocks.charAt(i) == 'F';
                random.nextBytes(block);
                assertThat(writer.append(block, BLOCK_SIZE)).isEqualTo(expected.size());
                expected.write(block, 0, BLOCK_SIZE);
            }
            MemorySegment result = writer.finish();

            assertThat(Arrays.mismatch(result.toArray(JAVA_BYTE), expected.toByteArray()))
                    .isEqualTo(-1);
        } finally {
            memory.free();
        }
        Path file = directory.resolve(SegmentWriter.FILE_NAME);
        assertThat(Files.exists(file) ? Files.size(file) : 0).isEqualTo((long) blocksInFile * BLOCK_SIZE);
    }
}

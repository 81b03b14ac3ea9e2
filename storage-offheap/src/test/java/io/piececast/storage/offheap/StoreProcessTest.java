package io.piececast.storage.offheap;

import static io.piececast.storage.offheap.StoreFixtures.listTree;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.spi.BlockStore;
import io.piececast.spi.StoreUsage;
import io.piececast.testkit.PluginRig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tests that need a second process: its termination, its file locks and its resource limits. */
class StoreProcessTest {
    @TempDir
    Path root;

    private final PluginRig rig = new PluginRig();
    private final List<Process> children = new ArrayList<>();

    /** Fills a store, prints what it holds, and exits without closing it when its input ends. */
    static final class Child {
        private Child() {}

        public static void main(String[] args) throws IOException {
            BlockStore store = StoreFixtures.open(new PluginRig(), Path.of(args[0]), args[1], "1g");
            int blockCount = Integer.parseInt(args[2]);
            Throwable failure = catchThrowable(() -> StoreFixtures.putBlocks(store, 1, blockCount));
            StoreUsage usage = store.usage();
            System.out.println(StoreFixtures.listPresent(store, 1, blockCount).size() + " blocks, "
                    + usage.memory() / (1 << 20) + " MiB in memory, " + usage.disk() + " on disk; " + failure);
            System.in.read();
        }
    }

    @AfterEach
    void killChildren() throws InterruptedException {
        rig.close();
        for (Process child : children) {
            child.destroyForcibly().waitFor();
        }
    }

    @Test
    void sweepDeletesOnlyTheFilesOfDeadProcesses() throws Exception {
        Path unrelated =
                Files.createFile(Files.createDirectory(root.resolve("other")).resolve("lock"));
        assertThat(runChild(List.of(), "0", 2)).startsWith("2 blocks");
        List<Path> files = listTree(root);
        StoreFixtures.open(rig, root, "0", "1m");
        assertThat(listTree(root)).hasSize(5).isEqualTo(files);

        children.get(0).destroyForcibly().waitFor();
        assertThat(listTree(root)).isEqualTo(files);
        StoreFixtures.open(rig, root, "0", "1m");
        assertThat(listTree(root)).containsExactly(unrelated.getParent(), unrelated);
    }

    @Test
    void aSecondStoreInThisProcessDoesNotDropTheLockOfTheFirst() throws Exception {
        BlockStore first = StoreFixtures.open(rig, root, "0", "1m");
        StoreFixtures.putBlocks(first, 1, 2);
        StoreFixtures.open(rig, root, "0", "1m").close();
        assertThat(runChild(List.of(), "1m", 1)).startsWith("1 blocks");
        assertThat(StoreFixtures.listPresent(first, 1, 2)).hasSize(2);
    }

    @Test
    void aProcessThatExitsWithoutClosingLeavesNothing() throws Exception {
        assertThat(runChild(List.of(), "0", 2)).startsWith("2 blocks");
        children.get(0).getOutputStream().close();
        assertThat(children.get(0).waitFor()).isZero();
        assertThat(listTree(root)).isEmpty();
    }

    @Test
    void theDefaultBudgetFollowsTheJvmsLimit() throws Exception {
        assertThat(runChild(List.of(), "auto", 400)).startsWith("400 blocks, 8 MiB in memory");
    }

    @Test
    void budgetAboveTheJvmsLimitLosesNoBlock() throws Exception {
        assertThat(runChild(List.of(), "1g", 400)).startsWith("400 blocks").endsWith("null");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void partialWriteIsRolledBack() throws Exception {
        // 320 units of 512 bytes are two and a half blocks.
        String report = runChild(List.of("sh", "-c", "ulimit -f 320 && exec \"$@\"", "sh"), "0", 10);
        assertThat(report).startsWith("2 blocks").contains("131072 on disk", "cannot be written", root.toString());
        assertThat(listTree(root))
                .filteredOn(path -> path.toString().endsWith(".blocks"))
                .singleElement()
                .satisfies(file -> assertThat(file).hasSize(131072));
    }

    private String runChild(List<String> wrapper, String memory, int blockCount) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:MaxDirectMemorySize=16m",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                root.toString(),
                memory,
                Integer.toString(blockCount)));
        Process child = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        children.add(child);
        return child.inputReader(UTF_8).readLine();
    }
}

package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.util.Native;
import io.piececast.BroadcastException;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkFiles;
import org.apache.spark.broadcast.TorrentBroadcast;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kryo with registration, authentication, and encryption of the network and the disks. */
class HardenedCases extends PluginCases {
    HardenedCases() {
        super(SparkSetup.HARDENED);
    }

    @Test
    void noPlaintextReachesTheDisk(@TempDir Path directory) throws IOException {
        assertThat(isTablePlaintextOnDisk()).isFalse();
        Path file = Files.writeString(directory.resolve("model.txt"), "weights");
        assertThatThrownBy(
                        () -> BroadcastManager.getDefault().broadcastFile(file).value())
                .isInstanceOf(BroadcastException.class)
                .hasMessageContaining("plaintext");
    }

    @Test
    void zstdRunsOnSparksNativeLibrary() {
        var broadcast = context.broadcast("compressible text ".repeat(100_000));
        assertThat(broadcast).isInstanceOf(PiececastBroadcast.class);
        assertThat(setup.collectAnswers(() -> broadcast.value().length())).containsOnly(1_800_000);
        assertThat(setup.collectAnswers(() -> Native.class.getModule().isNativeAccessEnabled() && Native.isLoaded()))
                .containsOnly(true);
    }

    @Test
    void serializedHandleContainsNoPlaintextToken() throws IOException {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(1 << 20));
        assertThat(broadcast).isInstanceOf(PiececastBroadcast.class);
        assertThat(serializeToString(broadcast)).doesNotContain("pc1_");
    }

    @Test
    void sparkBlockSizeSetsThePieceSize() {
        int size = (1 << 20) - 1000;
        var broadcast = context.broadcast(SampleJob.createRandomBytes(size));
        assertThat(BroadcastManager.getDefault().broadcasts())
                .filteredOn(info -> info.createdAt().endsWith(" " + broadcast.id()))
                .extracting(BroadcastInfo::pieces)
                .containsExactly(8);
    }

    @Test
    void valueOverTheStoreLimitFallsBackToStock() {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(9 << 20));
        assertThat(broadcast).isInstanceOf(TorrentBroadcast.class);
        assertThat(setup.collectAnswers(() -> broadcast.value().length)).containsOnly(9 << 20);
    }

    @Test
    void fileOverTheStoreLimitFallsBackToStock() throws IOException {
        context.addFile(SampleFiles.createFile("oversized.bin", 9 << 20).toString());
        assertThat(setup.collectAnswers(() -> SampleFiles.isIntact(Path.of(SparkFiles.get("oversized.bin")), 9 << 20)))
                .containsOnly(true);
        assertThat(Files.readString(Path.of("driver.log")))
                .containsOnlyOnce("File oversized.bin falls back to stock Spark");
    }

    @Test
    void unregisteredKryoClassIsStillRejected() {
        assertThatThrownBy(() -> context.broadcast(new DefaultSettingsCases.SerializationProbe()))
                .hasMessageContaining("not registered");
    }
}

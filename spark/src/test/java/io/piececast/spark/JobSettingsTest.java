package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobSettingsTest {
    private static Properties createSettings(boolean isDriver, long blockSize, Map<String, String> job) {
        List<Path> directories = List.of(Path.of("/disk2/app"), Path.of("/disk1/app"));
        return JobSettings.of(job, () -> blockSize, new JobSettings.JvmInfo(isDriver, "node7", directories, 25L << 30));
    }

    @Test
    void theDriverListensAndAdvertisesAsSparksDoes() {
        assertThat(createSettings(true, 0, Map.of("spark.driver.bindAddress", "10.1.1.1")))
                .containsEntry("piececast.bind.host", "10.1.1.1")
                .containsEntry("piececast.advertised.host", "node7");
        assertThat(createSettings(true, 0, Map.of())).containsEntry("piececast.bind.host", "node7");
    }

    @Test
    void executorIgnoresDriverAddresses() {
        Map<String, String> job = Map.of(
                "spark.driver.bindAddress", "10.1.1.1",
                "spark.piececast.bind.port", "7000",
                "spark.piececast.advertised.host", "edge",
                "spark.piececast.peer.port", "7001");
        assertThat(createSettings(false, 0, job))
                .containsEntry("piececast.bind.host", "node7")
                .containsEntry("piececast.peer.port", "7001")
                .doesNotContainKeys("piececast.bind.port", "piececast.advertised.host");
        assertThat(createSettings(true, 0, job)).containsEntry("piececast.bind.port", "7000");
    }

    @Test
    void theStoreFitsTheHostAndTheContainer() {
        assertThat(createSettings(false, 0, Map.of()))
                .containsEntry("piececast.store.dir", "/disk1/app")
                .containsEntry("piececast.store.memory", String.valueOf(1L << 30))
                .doesNotContainKeys("piececast.codec", "piececast.block.size", "piececast.store.plaintext");
    }

    @ParameterizedTest
    @CsvSource({"0, 1024", "4194304, 4194304", "1073741824, 67108864"})
    void blockSizeIsClampedToThePieceSizeRange(long configured, String expected) {
        assertThat(createSettings(true, configured, Map.of("spark.broadcast.blockSize", "set")))
                .containsEntry("piececast.block.size", expected);
    }

    @Test
    void ownSettingsOverrideSparks() {
        assertThat(createSettings(true, 0, Map.of("spark.broadcast.compress", " FALSE ")))
                .containsEntry("piececast.codec", "none");
        assertThat(createSettings(
                        true, 0, Map.of("spark.broadcast.compress", "false", "spark.piececast.codec", "zstd")))
                .containsEntry("piececast.codec", "zstd");
    }

    @Test
    void ioEncryptionOverridesThePlaintextSetting() {
        assertThat(createSettings(
                        false,
                        0,
                        Map.of("spark.io.encryption.enabled", "true", "spark.piececast.store.PLAINTEXT", "true")))
                .containsEntry("piececast.store.plaintext", "false")
                .doesNotContainValue("true");
    }
}

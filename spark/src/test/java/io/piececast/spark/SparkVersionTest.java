package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkVersionTest {
    @ParameterizedTest
    @ValueSource(strings = {"4.2.0", "4.2.1-vendor-3", "4.10.0", "5.0.0-SNAPSHOT", "<unknown>"})
    void acceptsSupportedAndUnknownVersions(String version) {
        assertThat(SparkVersion.findProblem(version)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.5.10", "4.0.1", "4.1.0-preview2"})
    void namesAnOlderVersionAndTheMinimum(String version) {
        assertThat(SparkVersion.findProblem(version).orElseThrow()).contains("Spark 4.2 or later", version);
    }
}

package io.piececast.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
    @TempDir
    Path directory;

    @Test
    void aLaterRunReplacesOnlyWhatItRepeats() {
        Path file = directory.resolve("results");
        Results first = new Results(file);
        first.add("a", SystemUnderTest.PIECECAST, Phase.WARM, createSample(1));
        first.add("a", SystemUnderTest.SPARK, Phase.WARM, createSample(2));
        first.add("a", SystemUnderTest.SPARK, Phase.WARM, createSample(4));
        first.add("b", SystemUnderTest.SPARK, Phase.WARM, createSample(9));
        first.add("a", SystemUnderTest.PIECECAST, Phase.FIRST, createSample(7));
        Results second = new Results(file);
        second.add("a", SystemUnderTest.PIECECAST, Phase.WARM, createSample(0.25));
        second.addFailure("b", SystemUnderTest.SPARK, Phase.WARM);

        Results all = new Results(file);

        assertThat(all.getMedian("a", "piececast", Phase.WARM, Sample.SECONDS)).isEqualTo(0.25);
        assertThat(all.getMedian("a", "spark", Phase.WARM, Sample.SECONDS)).isEqualTo(3);
        assertThat(all.getMedian("b", "spark", Phase.WARM, Sample.SECONDS)).isNaN();
        assertThat(all.getMedian("a", "piececast", Phase.FIRST, Sample.SECONDS)).isEqualTo(7);
        assertThat(all.hasFailed("b", "spark", Phase.WARM)).isTrue();
    }

    @Test
    void aFileOfAnotherFormatIsNotModified() throws IOException {
        Path file = Files.writeString(directory.resolve("notes"), "notes\n");

        assertThatThrownBy(() -> new Results(file)).hasMessageContaining("Name another file");
        assertThat(file).hasContent("notes");
    }

    private static Sample createSample(double seconds) {
        return new Sample().with("other", Double.NaN).with(Sample.SECONDS, seconds);
    }
}

package io.piececast.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    @TempDir
    Path directory;

    private final PrintStream originalOut = System.out;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @BeforeEach
    void captureOutput() {
        System.setOut(new PrintStream(output, true, UTF_8));
    }

    @AfterEach
    void restoreOutput() {
        System.setOut(originalOut);
    }

    @Test
    void lookupJoinSumsOrdersByCategory() throws Exception {
        LookupJoin.main(new String[0]);
        assertThat(getOutputLines())
                .containsExactly("Orders 1,2,3: {books=102, tools=204}", "Orders 99998,99999: {books=198, tools=199}");
    }

    @Test
    void modelWeightsScoresEachRound() throws Exception {
        ModelWeights.main(new String[0]);
        assertThat(getOutputLines())
                .containsExactly(
                        "Model 0 scores input 1 as 1048576.0",
                        "Model 0 scores input 2 as 2097152.0",
                        "Model 1 scores input 1 as 2097152.0",
                        "Model 1 scores input 2 as 4194304.0");
    }

    @Test
    void rulesServiceFollowsEachVersion() throws Exception {
        RulesService.main(new String[0]);
        assertThat(getOutputLines())
                .containsExactly(
                        "Version 1 allows bot7",
                        "Version 2 blocks bot7",
                        "Version 3 allows bot7",
                        "Version 3 blocks spammer");
    }

    @Test
    void aFileSelectsTransportAndCodec() throws Exception {
        assertPluginsUsed(Path.of("slow-link.properties"), "zstd", "aeron");
    }

    @Test
    void theSwarmRunsOnTheCustomPlugins() throws Exception {
        Path file = Files.write(
                directory.resolve("custom.properties"),
                List.of("piececast.transport=socket", "piececast.codec=deflate", "piececast.store=heap"));
        assertPluginsUsed(file, "deflate", "socket");
    }

    private void assertPluginsUsed(Path file, String codec, String transport) throws Exception {
        SwapPlugins.main(new String[] {file.toString()});
        assertThat(getOutputLines()).hasSize(2).endsWith("The worker summed 499500000");
        assertThat(getOutputLines().get(0))
                .matches(codec + " made \\d{4,6} bytes of 4000\\d{3}, sent over " + transport);
    }

    private List<String> getOutputLines() {
        return output.toString(UTF_8).lines().toList();
    }
}

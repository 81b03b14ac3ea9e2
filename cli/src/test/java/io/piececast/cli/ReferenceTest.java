package io.piececast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.runtime.plugin.PluginCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReferenceTest {
    @Test
    void theManualEndsWithTheDeclaredKeys() throws IOException {
        String page = Files.readString(Path.of("../docs/configuration.md")).replace("\r\n", "\n");

        assertThat(page.substring(page.indexOf("| Key | Type |")))
                .as("Replace the last table of docs/configuration.md with the output of 'bin/piececast reference'")
                .isEqualTo(ReferenceCommand.formatTable());
    }

    @Test
    void everyKeyIsDescribed() {
        assertThat(PluginCatalog.discover(getClass().getClassLoader(), List.of())
                        .keys())
                .isNotEmpty()
                .allSatisfy(key -> assertThat(key.doc()).as(key.name()).isNotBlank());
    }
}

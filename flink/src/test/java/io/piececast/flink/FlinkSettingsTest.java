package io.piececast.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastException;
import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.GlobalConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkSettingsTest {
    private static final String TOKEN_KEY = "piececast.flink.token.rules";
    private static final String FILE_KEY = "piececast.flink.token-file.rules";

    private final BroadcastManager manager = BroadcastManager.open();
    private final String token = manager.feed("rules").token();

    @TempDir
    Path directory;

    @AfterEach
    void close() {
        manager.close();
    }

    @Test
    void theJobsTokenOverridesTheTaskManagersInEitherForm() throws IOException {
        String other = manager.feed("other").token();
        String file = Files.writeString(directory.resolve("token"), other).toString();
        assertThat(createSettings(Map.of(TOKEN_KEY, token), Map.of()).getToken("rules"))
                .isEqualTo(token);
        assertThat(createSettings(Map.of(FILE_KEY, file), Map.of(TOKEN_KEY, token))
                        .getToken("rules"))
                .isEqualTo(token);
        assertThat(createSettings(Map.of(TOKEN_KEY, token), Map.of(FILE_KEY, file))
                        .getToken("rules"))
                .isEqualTo(other);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void tokenFileMayHaveAnyEncodingAndLineBreaks(Charset charset) throws IOException {
        String wrapped = "\uFEFF" + token.substring(0, 30) + "\r\n" + token.substring(30) + " \r\n";
        Path file = Files.write(directory.resolve("token"), wrapped.getBytes(charset));
        assertThat(createJobSettings(Map.of(FILE_KEY, file.toString())).getToken("rules"))
                .isEqualTo(token);
    }

    @Test
    void invalidSettingIsReportedWithoutTheToken() throws IOException {
        String empty = Files.createFile(directory.resolve("empty")).toString();
        assertRejected(Map.of(), "has no token. Set " + TOKEN_KEY);
        assertRejected(Map.of("piececast.flink.token.Rules", token), "These are set: piececast.flink.token.Rules");
        assertRejected(Map.of("piececast.flink.rules.token", token), "unknown keys [piececast.flink.rules.token]");
        assertRejected(Map.of(TOKEN_KEY, token, FILE_KEY, empty), "Keep one");
        assertRejected(
                Map.of(TOKEN_KEY, token.substring(0, token.length() - 3)), TOKEN_KEY + ": This token is corrupt");
        assertRejected(Map.of(TOKEN_KEY, manager.broadcast("x").token()), "token of a broadcast");
        assertRejected(Map.of(FILE_KEY, token), "holds a token");
        assertRejected(Map.of(FILE_KEY, empty), "not a Piececast token");
        assertRejected(Map.of(FILE_KEY, empty + ".missing"), "must be on every TaskManager");
    }

    @Test
    void openTimeoutUsesFlinksDurationSyntax() {
        assertThat(createJobSettings(Map.of()).getOpenTimeout()).hasMinutes(5);
        assertThat(createJobSettings(Map.of("piececast.flink.open.timeout", "90 s"))
                        .getOpenTimeout())
                .hasSeconds(90);
        for (String bad : List.of("soon", "30", "-1 s")) {
            assertThatThrownBy(createJobSettings(Map.of("piececast.flink.open.timeout", bad))::getOpenTimeout)
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("piececast.flink.open.timeout=" + bad);
        }
    }

    @Test
    void storeDefaultsFollowTaskOffHeapSizeAndTempDirectory() {
        assertThat(getEffectiveValue(createJobSettings(Map.of()), "piececast.store.memory"))
                .isEqualTo("0B");
        FlinkSettings settings = createSettings(
                Map.of("taskmanager.memory.task.off-heap.size", "64m", "io.tmp.dirs", directory + ",/elsewhere"),
                Map.of());
        assertThat(getEffectiveValue(settings, "piececast.store.memory")).isEqualTo("32MiB");
        assertThat(getEffectiveValue(settings, "piececast.store.dir")).isEqualTo(directory.toString());
    }

    @Test
    void precedenceIsJobThenTaskManagerThenProcess() {
        String key = "piececast.store.memory";
        System.setProperty(key, "1m");
        try {
            assertThat(getEffectiveValue(createJobSettings(Map.of()), key)).isEqualTo("1MiB");
            assertThat(getEffectiveValue(createSettings(Map.of(key, "2m"), Map.of()), key))
                    .isEqualTo("2MiB");
            assertThat(getEffectiveValue(createSettings(Map.of(key, "2m"), Map.of(key, "3 mb")), key))
                    .isEqualTo("3MiB");
        } finally {
            System.clearProperty(key);
        }
    }

    @Test
    void aYamlListIsTakenAsItsItems() {
        String key = "piececast.serializer.allow";
        assertThat(getEffectiveValue(createJobSettings(Map.of(key, "[com.acme.**, java.base/*]")), key))
                .isEqualTo(getEffectiveValue(createJobSettings(Map.of(key, "com.acme.**,java.base/*")), key));
    }

    @Test
    void aPluginsNameAndTheKeysUnderItSurviveTheYamlWriter() throws IOException {
        Map<String, String> entries = Map.of(
                "piececast.codec.name", "zstd",
                "piececast.codec.zstd.level", "3",
                "piececast.serializer.name", "java",
                "piececast.serializer.allow", "com.acme.**",
                "piececast.store.name", "offheap",
                "piececast.store.plaintext", "false");
        Files.write(
                directory.resolve("config.yaml"),
                ConfigurationUtils.convertConfigToWritableLines(Configuration.fromMap(entries), false));
        FlinkSettings settings =
                new FlinkSettings(GlobalConfiguration.loadConfiguration(directory.toString()), new Configuration());
        entries.forEach((key, value) -> assertThat(getEffectiveValue(settings, key.replace(".name", "")))
                .isEqualTo(value));
    }

    @ParameterizedTest
    @ValueSource(strings = {"factory", "transport", "codec", "serializer", "store", "format"})
    void aKeyThatIsAPrefixOfOthersIsRejected(String kind) {
        Map<String, String> entries = Map.of("piececast." + kind, "any");
        assertRejected(entries, "rename it to piececast." + kind + ".name");
        assertThatThrownBy(() -> createSettings(entries, Map.of())).isInstanceOf(ConfigException.class);
    }

    @Test
    void misspeltManagerKeyIsRejected() {
        assertThatThrownBy(() -> getEffectiveValue(
                        createJobSettings(Map.of("piececast.store.memroy", "1g")), "piececast.store.memory"))
                .hasMessageContaining("Closest known key: piececast.store.memory");
    }

    private void assertRejected(Map<String, String> job, String message) {
        assertThatThrownBy(() -> createJobSettings(job).getToken("rules"))
                .isInstanceOf(BroadcastException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining(token.substring(10, 40));
    }

    private static String getEffectiveValue(FlinkSettings settings, String name) {
        try (BroadcastManager opened = settings.createManagerBuilder(FlinkSettingsTest.class.getClassLoader())
                .open()) {
            return opened.config().keys().stream()
                    .filter(key -> key.name().equals(name))
                    .map(opened.config()::text)
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static FlinkSettings createJobSettings(Map<String, String> job) {
        return createSettings(Map.of(), job);
    }

    private static FlinkSettings createSettings(Map<String, String> taskManager, Map<String, String> job) {
        return new FlinkSettings(Configuration.fromMap(taskManager), Configuration.fromMap(job));
    }
}

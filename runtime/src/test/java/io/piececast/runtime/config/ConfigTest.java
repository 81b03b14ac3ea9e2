package io.piececast.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final ConfigKey<String> CODEC =
            ConfigKey.ofName("piececast.codec").defaultValue("none");
    private static final ConfigKey<Long> SIZE =
            ConfigKey.ofSize("piececast.block.size", 1024, 64 << 20).defaultDescribedAs("by the value");
    private static final ConfigKey<Duration> TIMEOUT = ConfigKey.ofDuration(
                    "piececast.fetch.stall.timeout", Duration.ofSeconds(1), Duration.ofHours(1))
            .defaultValue(Duration.ofSeconds(5));
    private static final ConfigKey<String> LABEL = ConfigKey.ofString("piececast.label");
    private static final ConfigKey<Integer> PORT =
            ConfigKey.ofInt("piececast.bind.port", 0, 65535).defaultValue(0);
    private static final ConfigKey<Boolean> SHARING =
            ConfigKey.ofBoolean("piececast.host.sharing").defaultValue(true);
    private static final ConfigKey<Path> DIRECTORY = ConfigKey.ofPath("piececast.store.dir");
    private static final ConfigKey<String> SECRET = ConfigKey.ofSecret("piececast.feed.secret");
    private static final List<ConfigKey<?>> KEYS =
            List.of(CODEC, SIZE, TIMEOUT, LABEL, PORT, SHARING, DIRECTORY, SECRET);
    private static final String VALID_FILE = """
            piececast.codec=lz4
            piececast.block.size=4m
            piececast.fetch.stall.timeout=30s
            piececast.label=Tromsø café
            piececast.host.sharing=false
            """;

    @TempDir
    Path directory;

    private final List<String> problems = new ArrayList<>();

    static Stream<String> equivalentFiles() {
        return Stream.of(
                VALID_FILE,
                "\uFEFF" + VALID_FILE,
                "\uFEFF# Größe \\ C:\\\r\n\r\n! note\r\n" + VALID_FILE.replace("\n", " \t\r\n"),
                VALID_FILE.replace("\n", "\r"),
                VALID_FILE.replace("\n", "\u00A0\n"),
                VALID_FILE.strip(),
                VALID_FILE.indent(4),
                VALID_FILE.replace("=", " = "),
                VALID_FILE.replace("=", ": "),
                VALID_FILE.replace("=", " "),
                VALID_FILE.replace("lz4", "LZ4").replace("4m", "4 MiB").replace("false", "Off"),
                VALID_FILE.replace("4m", "4MB").replace("piececast.codec", "Piececast.Codec"),
                VALID_FILE.replace("ø", "\\u00f8").replace("caf", "\\\n    caf"),
                VALID_FILE + VALID_FILE.replace("4m", "4096k").replace("lz4", "LZ4"));
    }

    @ParameterizedTest
    @MethodSource("equivalentFiles")
    void equivalentFilesGiveTheSameValues(String text) throws IOException {
        Config config = parse(writeFile(text));
        assertThat(problems).isEmpty();
        assertThat(List.of(
                        config.get(CODEC),
                        config.get(SIZE),
                        config.get(TIMEOUT),
                        config.get(LABEL),
                        config.get(SHARING)))
                .isEqualTo(List.of("lz4", 4L << 20, Duration.ofSeconds(30), "Tromsø café", false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "ISO-8859-1"})
    void anotherEncodingIsRejected(Charset charset) throws IOException {
        parse(ConfigSources.none().withFile(Files.write(directory.resolve("other"), VALID_FILE.getBytes(charset))));
        assertThat(problems).singleElement().asString().contains("Save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            piececast.blok.size=4m            | Closest known key: piececast.block.size
            block.size=4m                     | Closest known key: piececast.block.size
            piececast.codec.zstd.level=3      | add that plugin
            piececast.block.size=4 megs       | expected a size such as
            piececast.block.size=1g           | expected 1KiB to 64MiB
            piececast.fetch.stall.timeout=30  | with its unit
            piececast.bind.port=http          | expected an integer
            piececast.bind.port=65536         | expected 0 to 65535
            piececast.host.sharing=maybe      | expected true or false
            piececast.codec="lz4"             | quotes
            piececast.store.dir=${TMP}/pieces | not expanded
            piececast.bind.port="7070"        | quotes
            piececast.bind.port=${PORT}       | not expanded
            piececast.block.size=4m # large   | comment
            piececast.codec=lz4 # fast        | comment
            piececast.store.dir=C:\\temp\\new | backslash
            """)
    void anInvalidEntryIsReportedWithItsLineAndFix(String line, String expectedMessage) throws IOException {
        parse(writeFile("# settings\n" + line));
        assertThat(problems).singleElement().asString().contains("line 2", expectedMessage);
    }

    @Test
    void aKeyGivenTwiceWithDifferentValuesNamesBothLines() throws IOException {
        parse(writeFile(VALID_FILE + "piececast.codec=zstd"));
        assertThat(problems).singleElement().asString().contains("=zstd", "line 6", "=lz4", "line 1");
    }

    @Test
    void aCommentMayBeInLatin1() throws IOException {
        byte[] bytes = "# Größe, café\npiececast.codec=lz4\n".getBytes(StandardCharsets.ISO_8859_1);
        Config config = parse(ConfigSources.none().withFile(Files.write(directory.resolve("latin1"), bytes)));
        assertThat(problems).isEmpty();
        assertThat(config.get(CODEC)).isEqualTo("lz4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "piececast.feed.secret=5ec2e7a\npiececast.feed.secret=5ec2e7b",
                "piececast.feed.secret=5ec2e7\\q",
                "piececast.feed.secret=\"5ec2e7\"",
                "piececast.feed.secret=5ec2e7 # production",
                "piececast.feed.secrt=5ec2e7",
                "piececast.feed.secret=\n5ec2e7",
                "piececast.bind.port=7070 piececast.feed.secret=5ec2e7",
                "piececast.store.dir=C:\\\npiececast.feed.secret=5ec2e7"
            })
    void noProblemPrintsASecret(String text) throws IOException {
        Config config = parse(writeFile(text));
        assertThat(problems).singleElement().asString().contains(", line ").doesNotContain("5ec2e7");
        assertThat(config.keys()).noneMatch(key -> config.text(key).contains("5ec2e7"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "${FEED_SECRET}",
                "prod-${env:FEED_SECRET}",
                "$FEED_SECRET",
                "%FEED_SECRET%",
                "@feed.secret@",
                "$(cat secret)",
                "`cat secret`",
                "{{ .Values.secret }}",
                "<the output of: openssl rand -hex 16>",
                "'0123456789abcdef'"
            })
    void aPlaceholderIsRejectedAsASecret(String text) {
        Config config = parse(ConfigSources.none().withEnvironment(Map.of("PIECECAST_FEED_SECRET", text)));
        assertThat(problems).singleElement().asString().startsWith("PIECECAST_FEED_SECRET (environment): ");
        assertThat(config.find(SECRET)).isEmpty();
    }

    @Test
    void aSecretMayContainPunctuation() throws IOException {
        String secret = "$k7<'q#%{Z+/(a@\"x==";
        assertThat(parse(writeFile("piececast.feed.secret=" + secret)).get(SECRET))
                .isEqualTo(secret);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PIECECAST", "PIECECAST_BIND", "PIECECAST_BINDS"})
    void theVariablesOfAKubernetesServiceAreIgnored(String service) throws IOException {
        Config config = parse(writeFile("piececast.bind.port=7000")
                .withEnvironment(Map.of(
                        service + "_SERVICE_HOST", "10.0.0.1",
                        service + "_SERVICE_PORT", "7070",
                        service + "_SERVICE_PORT_FEED", "7070",
                        service + "_PORT", "tcp://10.0.0.1:7070",
                        service + "_PORT_7070_TCP", "tcp://10.0.0.1:7070",
                        service + "_PORT_7070_TCP_PROTO", "tcp",
                        service + "_PORT_7070_TCP_PORT", "7070",
                        service + "_PORT_7070_TCP_ADDR", "10.0.0.1")));
        assertThat(problems).isEmpty();
        assertThat(config.get(PORT)).isEqualTo(7000);
    }

    @Test
    void aFileThatCannotBeReadIsAProblem() {
        parse(ConfigSources.none().withFile(directory.resolve("absent")).withFile(directory));
        assertThat(problems).hasSize(2);
        assertThat(problems.get(0)).endsWith("absent does not exist");
        assertThat(problems.get(1)).contains("cannot be read");
    }

    @Test
    void precedenceIsCodeThenSystemPropertiesThenVariablesThenFile() throws IOException {
        Path file = Files.writeString(directory.resolve("layers"), VALID_FILE);
        Properties code = new Properties();
        code.put("piececast.bind.port", 4);
        System.setProperty("piececast.bind.port", "3");
        System.setProperty("piececast.label", "system");
        try {
            Config config = parse(ConfigSources.ofProcess(file, getClass().getClassLoader())
                    .withCode(code)
                    .withEnvironment(Map.of(
                            "PIECECAST_BIND_PORT", "2", "PIECECAST_LABEL", "variable", "PIECECAST_CODEC", "zstd")));
            assertThat(problems).isEmpty();
            assertThat(Stream.<ConfigKey<?>>of(PORT, LABEL, CODEC, SIZE)
                            .map(key -> config.text(key) + " from " + config.source(key)))
                    .containsExactly(
                            "4 from code",
                            "system from system property",
                            "zstd from environment",
                            "4MiB from " + file + ", line 2");
        } finally {
            System.clearProperty("piececast.bind.port");
            System.clearProperty("piececast.label");
        }
    }

    @Test
    void theFileIsFoundOnTheClassPath() throws IOException {
        Files.writeString(directory.resolve("piececast.properties"), VALID_FILE);
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()}, null)) {
            assertThat(parse(ConfigSources.ofProcess(null, loader)).get(CODEC)).isEqualTo("lz4");
        }
    }

    @Test
    void unrelatedKeysAreIgnoredAndTyposAreReported() {
        Properties code = new Properties();
        code.setProperty("spark.master", "local");
        code.setProperty("piecast.codec", "lz4");
        parse(ConfigSources.none()
                .withCode(code)
                .withEnvironment(Map.of("PATH", "/bin", "PIECECAST_SERVICE_HOST", "pod", "PIECECAST_CODEK", "lz4")));
        assertThat(problems).hasSize(2);
        assertThat(problems.get(0)).contains("PIECECAST_CODEK", "Closest known key: PIECECAST_CODEC");
        assertThat(problems.get(1)).contains("piecast.codec", "Closest known key: piececast.codec");
    }

    @Test
    void autoAndAnEmptyValueSelectTheDefault() throws IOException {
        Config config = parse(
                writeFile(VALID_FILE).withEnvironment(Map.of("PIECECAST_BLOCK_SIZE", "AUTO", "PIECECAST_CODEC", "")));
        assertThat(problems).isEmpty();
        assertThat(config.find(SIZE)).isEmpty();
        assertThat(config.text(SIZE)).isEqualTo("by the value");
        assertThat(config.get(CODEC)).isEqualTo("none");
        assertThat(config.isSet(CODEC)).isFalse();
    }

    @Test
    void aLeadingTildeIsTheHomeDirectory() throws IOException {
        assertThat(parse(writeFile("piececast.store.dir=~/spill")).get(DIRECTORY))
                .isEqualTo(Path.of(System.getProperty("user.home"), "spill"));
    }

    @Test
    void aKeyMustBeDeclaredAndHaveAValue() {
        Config config = parse(ConfigSources.none());
        assertThatThrownBy(() -> config.get(LABEL))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("piececast.label must be set");
        assertThatThrownBy(() -> config.get(ConfigKey.ofString("piececast.undeclared")))
                .hasMessageContaining("keys()");
    }

    @Test
    void aCorruptFileGivesProblemsAndNeverAnException() throws IOException {
        Random random = new Random(1);
        String insertedCharacters = "\\u=: #!\n\r\t\"0.9é\uFEFF";
        for (int round = 0; round < 2000; round++) {
            StringBuilder text = new StringBuilder(VALID_FILE + "piececast.store.dir=a\\\\b\\u0041");
            for (int edit = 0; edit < 8; edit++) {
                text.insert(
                        random.nextInt(text.length() + 1),
                        insertedCharacters.charAt(random.nextInt(insertedCharacters.length())));
            }
            assertThat(catchThrowable(() -> parse(writeFile(text.toString()))))
                    .as("%s", text)
                    .isNull();
        }
        assertThat(problems).hasSizeGreaterThan(2000);
    }

    private ConfigSources writeFile(String text) throws IOException {
        return ConfigSources.none().withFile(Files.writeString(directory.resolve("piececast.properties"), text));
    }

    private Config parse(ConfigSources sources) {
        return ConfigParser.parse(KEYS, sources, problems::add);
    }
}

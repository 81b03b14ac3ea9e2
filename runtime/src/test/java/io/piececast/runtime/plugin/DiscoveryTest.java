package io.piececast.runtime.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.config.ConfigKey;
import io.piececast.runtime.config.ConfigSources;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Provider;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscoveryTest {
    private static final ConfigKey<Integer> LEVEL =
            ConfigKey.ofInt("piececast.codec.fast.level", 1, 9).defaultValue(1);

    @TempDir
    Path directory;

    /** A codec that records when it is created and closed. */
    public static class RecordingCodecProvider implements CodecProvider {
        private final String name;
        private final List<String> events;

        public RecordingCodecProvider() {
            this("fast", new ArrayList<>());
        }

        RecordingCodecProvider(String name, List<String> events) {
            this.name = name;
            this.events = events;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public List<ConfigKey<?>> keys() {
            return List.of(LEVEL);
        }

        @Override
        public CompressionCodec create(PluginContext context) {
            events.add("create " + name);
            return (CompressionCodec) java.lang.reflect.Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {CompressionCodec.class, AutoCloseable.class},
                    (proxy, method, args) -> events.add(method.getName() + " " + name));
        }
    }

    public static final class DuplicateCodecProvider extends RecordingCodecProvider {}

    public static final class MissingLibraryProvider extends RecordingCodecProvider {
        @Override
        public String name() {
            throw new NoClassDefFoundError("org/example/Library");
        }
    }

    private static class RateLimitProvider extends RecordingCodecProvider {
        private final long maxBytesPerSecond;

        RateLimitProvider(String name, long maxBytesPerSecond, List<String> events) {
            super(name, events);
            this.maxBytesPerSecond = maxBytesPerSecond;
        }

        @Override
        public long paysUpTo() {
            return maxBytesPerSecond;
        }
    }

    private static final class UnlinkableFactoryProvider implements FactoryProvider {
        @Override
        public String name() {
            return "stub";
        }

        @Override
        public BroadcastFactory create(PluginContext context) {
            throw new UnsatisfiedLinkError("no libstub");
        }
    }

    @Test
    void aListedProviderIsFoundWithItsKeys() throws IOException {
        try (PluginContainer container =
                open(discoverListed(RecordingCodecProvider.class.getName()), "codec=FAST", "codec.fast.level=7")) {
            assertThat(container.getCatalog().providers(PluginKind.CODEC))
                    .hasExactlyElementsOfTypes(RecordingCodecProvider.class, NoCodec.class);
            assertThat(container.getConfig().get(LEVEL)).isEqualTo(7);
            assertThat(container.getContext().plugin(PluginKind.CODEC)
                            == container.getContext().plugin(PluginKind.CODEC, "fast"))
                    .isTrue();
        }
    }

    @Test
    void aBrokenProviderMattersOnlyWhenAPluginIsMissing() throws IOException {
        PluginCatalog catalog = discoverListed(
                "org.example.Absent", MissingLibraryProvider.class.getName(), RecordingCodecProvider.class.getName());
        open(catalog, "codec=fast").close();
        assertThatThrownBy(() -> open(catalog, "codec=mine"))
                .hasMessageContainingAll("Installed: fast", "org.example.Absent", "org/example/Library");
    }

    @Test
    void duplicateNamesAreReportedUnlessCodeSuppliesTheProvider() throws IOException {
        String[] classNames = {RecordingCodecProvider.class.getName(), DuplicateCodecProvider.class.getName()};
        assertThatThrownBy(() -> open(discoverListed(classNames)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(classNames);
        RecordingCodecProvider explicit = new RecordingCodecProvider();
        try (PluginContainer container = open(discover(List.of(explicit), classNames))) {
            assertThat(container.getCatalog().providers(PluginKind.CODEC))
                    .filteredOn(provider -> !(provider instanceof NoCodec))
                    .containsExactly(explicit);
        }
    }

    @Test
    void anInvalidProviderNameIsRejected() {
        assertThatThrownBy(() -> open(discover(List.of(new RecordingCodecProvider("My Codec", List.of())))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("My Codec");
    }

    @Test
    void allProblemsAreReportedTogetherBeforeAnyPluginIsCreated() throws IOException {
        List<String> events = new ArrayList<>();
        PluginCatalog catalog = discover(List.of(new RecordingCodecProvider("fast", events)));
        assertThatThrownBy(() ->
                        open(catalog, "codec=fsat", "codec.fast.levle=3", "codec.fast.level=10", "transport=aeron"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(
                        "4 problems",
                        "Closest known name: fast",
                        "Closest known key: piececast.codec.fast.level",
                        "expected 1 to 9",
                        "io.piececast:piececast-transport-aeron",
                        "META-INF/services");
        assertThat(events).isEmpty();
    }

    @Test
    void aMissingPluginIsReportedWithItsArtifact() throws IOException {
        try (PluginContainer container = open(discoverListed())) {
            assertThatThrownBy(() -> container.getContext().plugin(PluginKind.CODEC, "zstd"))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("io.piececast:piececast-codec-zstd");
        }
    }

    @Test
    void pluginsAreCreatedOnDemandAndClosedOnceInReverse() throws IOException {
        List<String> events = new ArrayList<>();
        PluginContainer container = open(discover(Stream.of("a", "b", "c")
                .map(name -> new RecordingCodecProvider(name, events))
                .toList()));
        Stream.of("b", "a", "b").forEach(name -> container.getContext().plugin(PluginKind.CODEC, name));
        container.close();
        container.close();
        assertThat(events).containsExactly("create b", "create a", "close a", "close b");
        assertThatThrownBy(() -> container.getContext().plugin(PluginKind.CODEC, "c"))
                .hasMessageContaining("closed");
    }

    @Test
    void autoSelectsTheStrongestCodecThatCoversTheLinkAndCanStart() throws IOException {
        List<String> events = new ArrayList<>();
        RecordingCodecProvider broken = new RateLimitProvider("broken", 50, events) {
            @Override
            public CompressionCodec create(PluginContext context) {
                events.add("try broken");
                throw new UnsatisfiedLinkError("no libbroken");
            }
        };
        List<RecordingCodecProvider> codecs = List.of(
                new RateLimitProvider("light", 1000, events),
                new RateLimitProvider("strong", 100, events),
                broken,
                new RecordingCodecProvider("manual", events));
        try (PluginContainer container = open(discover(codecs))) {
            assertThat(LongStream.of(0, 0, 100, 101, 1000, 1001).mapToObj(container.getContext()::codecFor))
                    .containsExactly("strong", "strong", "strong", "light", "light", "none");
            assertThat(events).containsExactly("try broken", "create strong", "create light");
        }
    }

    @Test
    void aPluginThatCannotStartIsNamed() {
        assertThatThrownBy(() -> BroadcastManager.builder()
                        .plugin(new UnlinkableFactoryProvider())
                        .set("piececast.factory", "stub")
                        .open())
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("factory 'stub' could not start", "no libstub");
    }

    @Test
    void theRuntimeAloneReportsEveryMissingDefault() {
        assertThatThrownBy(BroadcastManager::open)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("piececast-core", "piececast-transport-netty", "piececast-storage-offheap");
    }

    private PluginCatalog discoverListed(String... codecs) throws IOException {
        return discover(List.of(), codecs);
    }

    private PluginCatalog discover(List<? extends Provider<?>> explicit, String... codecs) throws IOException {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.write(services.resolve(CodecProvider.class.getName()), List.of(codecs));
        List<Provider<?>> all = new ArrayList<>(explicit);
        all.add(new UnlinkableFactoryProvider());
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            return PluginCatalog.discover(loader, all);
        }
    }

    private static PluginContainer open(PluginCatalog catalog, String... settings) {
        Properties properties = new Properties();
        properties.setProperty("piececast.factory", "stub");
        for (String setting : settings) {
            int separatorIndex = setting.indexOf('=');
            properties.setProperty(
                    "piececast." + setting.substring(0, separatorIndex), setting.substring(separatorIndex + 1));
        }
        return PluginContainer.open(catalog, ConfigSources.none().withCode(properties), UUID.randomUUID());
    }
}

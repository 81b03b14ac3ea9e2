package io.piececast.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.integration.ReceiverJvm.CityIndex;
import io.piececast.runtime.plugin.PluginCatalog;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Provider;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every transport with every codec and every serializer, from this process to two others that have no settings. */
class PluginCombinationsIT {
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);
    private static ReceiverJvm first;
    private static ReceiverJvm second;

    @BeforeAll
    static void startReceivers() throws IOException {
        first = new ReceiverJvm(jar -> true);
        second = new ReceiverJvm(jar -> true);
    }

    @AfterAll
    static void stopReceivers() throws Exception {
        try {
            first.close();
        } finally {
            second.close();
        }
    }

    static Stream<Arguments> listCombinations() {
        return listInstalled(PluginKind.TRANSPORT)
                .flatMap(transport -> listInstalled(PluginKind.CODEC)
                        .flatMap(codec -> listInstalled(PluginKind.SERIALIZER)
                                .map(serializer -> Arguments.of(transport, codec, serializer))));
    }

    @Test
    void everyBuiltInPluginIsInstalled() {
        assertThat(listInstalled(PluginKind.TRANSPORT)).contains("netty", "aeron");
        assertThat(listInstalled(PluginKind.CODEC)).contains("lz4", "zstd", "none");
        assertThat(listInstalled(PluginKind.SERIALIZER)).contains("java", "fst", "fory");
    }

    @ParameterizedTest(name = "{0}, {1}, {2}")
    @MethodSource("listCombinations")
    void aValueIsReceivedIntactAndCanBeDestroyed(String transport, String codec, String serializer) {
        try (BroadcastManager manager = BroadcastManager.builder()
                .set("piececast.transport", transport)
                .set("piececast.codec", codec)
                .set("piececast.serializer", serializer)
                .set("piececast.block.size", "128k")
                .set("piececast.release.timeout", "30s")
                .open()) {
            String name = String.join("+", transport, codec, serializer);
            Broadcast<CityIndex> broadcast = manager.broadcast(CityIndex.of(name));
            BroadcastInfo info = manager.broadcasts().get(0);
            assertThat(info.pieces()).isGreaterThan(4);
            assertThat(info.wireSize() < info.size()).as("wireSize < size").isNotEqualTo(codec.equals("none"));
            assertThat(readAtBothReceivers(broadcast.token())).containsOnly(name + " is intact");
            broadcast.destroy(true);
            assertThat(readAtBothReceivers(broadcast.token()))
                    .allMatch(response -> response.contains("BroadcastDestroyedException"));
        }
    }

    @Test
    void aReceiverThatLacksAPluginNamesItsArtifactAndContinues() throws Exception {
        List<String> optional = List.of("transport-aeron", "codec-zstd", "serializer-fst", "serializer-fory");
        try (ReceiverJvm minimal =
                new ReceiverJvm(jar -> optional.stream().noneMatch(module -> jar.contains("piececast-" + module)))) {
            for (String module : optional) {
                assertThat(readWithPlugin(module, minimal))
                        .contains("Add the dependency io.piececast:piececast-" + module);
            }
            assertThat(readWithPlugin("codec-lz4", minimal)).isEqualTo("codec-lz4 is intact");
        }
    }

    private static String readWithPlugin(String module, ReceiverJvm receiver) {
        int dashIndex = module.indexOf('-');
        try (BroadcastManager manager = BroadcastManager.builder()
                .set("piececast." + module.substring(0, dashIndex), module.substring(dashIndex + 1))
                .open()) {
            return awaitResponse(
                    receiver.read(manager.broadcast(CityIndex.of(module)).token()));
        }
    }

    private static List<String> readAtBothReceivers(String token) {
        return Stream.of(first.read(token), second.read(token))
                .map(PluginCombinationsIT::awaitResponse)
                .toList();
    }

    private static String awaitResponse(CompletableFuture<String> response) {
        return response.orTimeout(READ_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    private static Stream<String> listInstalled(PluginKind<?> kind) {
        return PluginCatalog.discover(ReceiverJvm.class.getClassLoader(), List.of()).providers(kind).stream()
                .map(Provider::name);
    }
}

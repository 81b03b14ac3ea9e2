package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.util.Native;
import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.core.chunk.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The codec and piece size that an origin selects when they are not configured. */
class AutomaticSelectionTest extends ScenarioSupport {
    /** Host names are not resolved, so this origin must expect remote receivers. */
    private static final String NON_LOOPBACK = "advertised.host=localhost";

    @Test
    void lz4IsSelectedOnOneHostAndZstdWhileRemoteReceiversArePossible() {
        assertThat(getCodec(open().broadcast("text"))).isEqualTo("lz4");

        BroadcastManager origin = open(NON_LOOPBACK);
        Broadcast<String> first = origin.broadcast("text".repeat(1000));
        assertThat(getCodec(first)).isEqualTo("zstd");
        assertThat(resolveAt(open(), first).value()).isEqualTo("text".repeat(1000));
        assertThat(getCodec(origin.broadcast("text"))).isEqualTo("lz4");
    }

    @Test
    void aConfiguredCodecOverridesTheSelection() {
        assertThat(getCodec(open(NON_LOOPBACK, "codec=lz4").broadcast("text"))).isEqualTo("lz4");
        assertThat(getCodec(open("codec=zstd").broadcast("text"))).isEqualTo("zstd");
    }

    @Test
    void aJvmWithoutNativeAccessSelectsLz4AndReadsZstd() throws Exception {
        String text = "some text, ".repeat(50_000);
        RemoteJvm restricted =
                launchJvm(NON_LOOPBACK, "--illegal-native-access=deny", "--sun-misc-unsafe-memory-access=deny");
        Broadcast<String> sent =
                restricted.call(() -> BroadcastManager.getDefault().broadcast(text));
        Broadcast<String> received = open(NON_LOOPBACK).broadcast(text);

        assertThat(Stream.of(sent, received).map(AutomaticSelectionTest::getCodec))
                .containsExactly("lz4", "zstd");
        assertThat(resolveAt(open(), sent).value()).isEqualTo(text);
        assertThat(restricted.<String>call(() -> received.value())).isEqualTo(text);
    }

    @Test
    void aReceiverOfIncompressibleDataLoadsNoNativeLibrary() throws Exception {
        RemoteJvm receiver = launchJvm("--enable-native-access=ALL-UNNAMED");
        for (String codec : List.of("codec=lz4", "codec=zstd")) {
            Broadcast<byte[]> handle = open(codec).broadcast(randomBytes(MIB - 1000));
            assertThat(receiver.<Integer>call(() -> handle.value().length)).isEqualTo(MIB - 1000);
        }
        assertThat(receiver.<Boolean>call(() -> hasLoadedZstd() || net.jpountz.util.Native.isLoaded()))
                .isFalse();
    }

    @Test
    void aJvmThatCannotLoadNativeZstdStillWritesAndReadsZstd() throws Exception {
        String text = "some text, ".repeat(50_000);
        // The loader stops at this empty file, and does not find the system's library.
        Files.createFile(directory.resolve("libzstd.so.1"));
        RemoteJvm hardened = launchJvm(
                Map.of("LD_LIBRARY_PATH", directory.toString()),
                NON_LOOPBACK,
                "--enable-native-access=ALL-UNNAMED",
                "-DZstdTempFolder=" + directory.resolve("absent"));
        Broadcast<String> sent =
                hardened.call(() -> BroadcastManager.getDefault().broadcast(text));
        Broadcast<String> received = open(NON_LOOPBACK).broadcast(text);

        assertThat(Stream.of(sent, received).map(AutomaticSelectionTest::getCodec))
                .containsOnly("zstd");
        assertThat(resolveAt(open(), sent).value()).isEqualTo(text);
        assertThat(hardened.<String>call(() -> received.value())).isEqualTo(text);
        assertThat(hardened.<Boolean>call(AutomaticSelectionTest::hasLoadedZstd))
                .isFalse();
    }

    @Test
    void floatVectorsCompressAtAnyAlignment() {
        Random random = new Random(1);
        Map<String, float[]> vectors = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            float[] vector = new float[300];
            for (int j = 0; j < vector.length; j++) {
                vector[j] = (float) random.nextGaussian();
            }
            vectors.put("w".repeat(i % 7) + i, vector);
        }
        Broadcast<Map<String, float[]>> handle = open(NON_LOOPBACK).broadcast(vectors);

        assertThat(TokenEditor.decodeManifest(handle.token()).layout().wireSize())
                .isLessThan((long) (0.87 * 2000 * 300 * Float.BYTES));
        assertThat(resolveAt(open(), handle).value())
                .hasSize(2000)
                .allSatisfy((word, vector) ->
                        assertThat(Arrays.equals(vector, vectors.get(word))).isTrue());
    }

    @Test
    void pieceSizeDecreasesAfterTheFirstSwarmsAndAfterManyReceivers() {
        BroadcastManager origin = open();
        Broadcast<String> small = origin.broadcast("text");
        BroadcastManager first = open();
        resolveAt(first, small).value();
        assertThat(getManifest(origin.broadcast(new byte[32 * MIB])).layout().pieceSize())
                .isEqualTo(512 * KIB);

        resolveAt(first, origin.broadcast(new byte[MIB])).value();
        resolveAt(first, origin.broadcast(new byte[MIB])).value();
        assertThat(getManifest(origin.broadcast(new byte[32 * MIB])).layout().pieceSize())
                .isEqualTo(128 * KIB);

        for (int receiverCount = 1; receiverCount < 18; receiverCount++) {
            resolveAt(open(), small).value();
        }
        assertThat(getManifest(origin.broadcast(new byte[32 * MIB])).layout().pieceSize())
                .isEqualTo(32 * KIB);
    }

    private static boolean hasLoadedZstd() throws IOException {
        Path mappings = Path.of("/proc/self/maps");
        return Native.isLoaded()
                || (Files.exists(mappings) && Files.readString(mappings).contains("libzstd"));
    }

    private static String getCodec(Broadcast<?> handle) {
        return getManifest(handle).plugins().codec();
    }

    private static Manifest getManifest(Broadcast<?> handle) {
        return TokenEditor.decodeManifest(handle.token());
    }
}

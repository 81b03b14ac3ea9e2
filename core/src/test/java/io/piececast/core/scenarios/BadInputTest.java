package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.FetchException;
import io.piececast.InvalidTokenException;
import io.piececast.StoreFullException;
import io.piececast.runtime.plugin.NoCodec;
import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BadInputTest extends ScenarioSupport {
    @Test
    void allConfigErrorsAreReportedTogetherAndNoThreadStarts() throws IOException {
        Set<Thread> threadsBefore = getLibraryThreads();
        Path file = Files.writeString(
                directory.resolve("piececast.properties"),
                "piececast.blok.size=4m\npiececast.transport=aeron\npiececast.store.memory=4 megs\n");

        assertThatThrownBy(() -> BroadcastManager.open(file))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("3 problems", "piececast.block.size", "piececast-transport-aeron", "4 megs");
        assertThat(getLibraryThreads()).isSubsetOf(threadsBefore);
    }

    @Test
    void anUnencodablePathIsReportedWithTheFix() {
        assertThatThrownBy(() -> open("store.dir=/tmp/a\uD800b"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("C.UTF-8");
    }

    @Test
    void aConfigFileSelectsPluginsByName() throws IOException {
        Path file = Files.writeString(directory.resolve("piececast.properties"), "piececast.codec=none\n");
        BroadcastManager uncompressed = closeAfterTest(BroadcastManager.open(file));
        BroadcastManager compressed = closeAfterTest(BroadcastManager.open());
        uncompressed.broadcast(new byte[MIB]);
        compressed.broadcast(new byte[MIB]);

        assertThat(uncompressed.broadcasts().get(0).wireSize()).isGreaterThan(MIB);
        assertThat(compressed.broadcasts().get(0).wireSize()).isLessThan(MIB / 10);
    }

    @Test
    void aPluginThatCannotStartLeaksNoThread() {
        Set<Thread> threadsBefore = getLibraryThreads();
        InterceptingTransport broken = new InterceptingTransport() {
            @Override
            public Transport create(PluginContext context) {
                throw new UnsatisfiedLinkError("no native library");
            }
        };

        assertThatThrownBy(() -> open(broken))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("netty", "no native library");
        waitUntil(() -> assertThat(getLibraryThreads()).isSubsetOf(threadsBefore));
    }

    @Test
    void aMissingCodecIsReportedBeforeFetching() {
        CodecProvider customCodec = new CodecProvider() {
            @Override
            public String name() {
                return "own";
            }

            @Override
            public CompressionCodec create(PluginContext context) {
                return new NoCodec().create(context);
            }
        };
        BroadcastManager receiver = open();

        assertThatThrownBy(resolveAt(receiver, open(customCodec, "codec=own").broadcast("value"))::value)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("The codec 'own' is needed here", "add its jar");
        assertThat(getFetchedBytes(receiver)).isZero();
    }

    @Test
    void aMalformedTokenIsRejectedWithoutBeingQuoted() {
        BroadcastManager manager = open();
        String token = manager.broadcast("value").token();

        for (String malformed : List.of("", "hello", token.substring(0, token.length() - 5), token + "AA")) {
            assertThatThrownBy(() -> manager.resolve(malformed))
                    .isInstanceOf(InvalidTokenException.class)
                    .hasMessageContaining("token()")
                    .hasMessageNotContaining(token.substring(40, 60));
        }
    }

    @Test
    void aRefusedConnectionFailsBeforeTheStallTimeoutAndStoresNothing() throws IOException {
        InetSocketAddress closedPort = reserveClosedPort();
        BroadcastManager receiver = open("fetch.stall.timeout=1h");
        Broadcast<?> handle = receiver.resolve(
                TokenEditor.withOrigins(open().broadcast(randomBytes(MIB)).token(), closedPort));

        for (Runnable operation :
                List.<Runnable>of(handle::value, () -> handle.unpersist(true), () -> handle.destroy(true))) {
            assertThatThrownBy(operation::run)
                    .isInstanceOf(FetchException.class)
                    .hasMessageContainingAll(":" + closedPort.getPort(), "refused", "piececast.bind.host");
        }
        assertThat(receiver.broadcasts()).isEmpty();
        assertThat(getStoredBytes(receiver)).isZero();
    }

    @Test
    void anUnresponsiveOriginFailsAtTheStallTimeout() throws IOException {
        ServerSocket unresponsive = closeAfterTest(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        String token = TokenEditor.withOrigins(
                open().broadcast("value").token(), (InetSocketAddress) unresponsive.getLocalSocketAddress());

        assertThatThrownBy(open("fetch.stall.timeout=200ms").resolve(token)::value)
                .isInstanceOf(FetchException.class)
                .hasMessageContainingAll("piececast.fetch.stall.timeout", "0 of 1 pieces", "no answer");
    }

    @Test
    void aPortInUseIsReportedAndALaterBroadcastRetries() throws IOException {
        ServerSocket occupied = closeAfterTest(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        BroadcastManager origin = open("bind.port=" + occupied.getLocalPort());

        assertThatThrownBy(() -> origin.broadcast("value"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("piececast.bind.port", "" + occupied.getLocalPort());
        occupied.close();
        assertThat(resolveAt(open(), origin.broadcast("value")).value()).isEqualTo("value");
    }

    @Test
    void anOversizedValueIsRejectedByOriginAndReceiver() {
        BroadcastManager limited = open("value.max.size=1m");

        for (Runnable tooLarge : List.<Runnable>of(
                () -> limited.broadcast(new byte[2 * MIB]),
                () -> limited.broadcast(new RandomPayload(1L << 50)),
                () -> resolveAt(limited, open().broadcast(new byte[2 * MIB])).value())) {
            assertThatThrownBy(tooLarge::run)
                    .isInstanceOf(StoreFullException.class)
                    .hasMessageContaining("piececast.value.max.size");
        }
        assertThat(getStoredBytes(limited)).isZero();
        assertThat(getFetchedBytes(limited)).isZero();
    }
}

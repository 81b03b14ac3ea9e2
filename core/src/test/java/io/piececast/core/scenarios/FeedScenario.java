package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.stream.Stream;

/** Fixtures for the feed scenarios. */
abstract class FeedScenario extends ScenarioSupport {
    static final String SECRET_SETTING = "feed.secret=0123456789abcdef0123";

    /** Opens a manager that shares nothing with the others, as on a host of its own. */
    final BroadcastManager openIsolatedManager(String... settings) {
        return open(Stream.concat(Stream.of("host.sharing=false"), Stream.of(settings))
                .toArray(String[]::new));
    }

    final <T> FeedReader<T> openReader(Feed<T> feed, String... settings) {
        return openIsolatedManager(settings).follow(feed.token());
    }

    /** Returns a port that was free just now. It is below the ephemeral range, which any connection may use. */
    static int findFreePort() {
        for (int attemptCount = 0; ; attemptCount++) {
            int port = new Random().nextInt(20_000, 30_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                assertThat(attemptCount).as("attempts to find a free port").isLessThan(100);
            }
        }
    }

    static String getLastError(FeedReader<?> reader) {
        return reader.status().lastError().orElse("");
    }
}

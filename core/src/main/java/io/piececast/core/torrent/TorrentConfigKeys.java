package io.piececast.core.torrent;

import io.piececast.config.ConfigKey;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.spi.SafetyKeys;
import java.time.Duration;
import java.util.List;

/** The torrent factory's settings. */
final class TorrentConfigKeys {
    private static final Duration MIN_TIMEOUT = Duration.ofMillis(100);
    private static final Duration MAX_TIMEOUT = Duration.ofDays(365);

    static final ConfigKey<Long> BLOCK_SIZE = ConfigKey.ofSize(
                    "piececast.block.size", PieceLayout.MIN_PIECE_SIZE, PieceLayout.MAX_PIECE_SIZE)
            .defaultDescribedAs("32KiB to 1MiB, by the size of the value and by earlier transfers")
            .doc("The size of a piece before compression. It also bounds the size of a frame.");

    static final ConfigKey<Long> VALUE_MAX_SIZE = SafetyKeys.VALUE_MAX_SIZE;

    static final ConfigKey<Long> CACHE_MEMORY = ConfigKey.ofSize("piececast.cache.memory", 0, Long.MAX_VALUE)
            .defaultDescribedAs("a quarter of the heap")
            .doc(
                    "The heap in which decoded values are kept even when the heap runs short or no handle is left. An object counts as 4 times its serialized size.");

    static final ConfigKey<Boolean> HOST_SHARING = ConfigKey.ofBoolean("piececast.host.sharing")
            .defaultValue(true)
            .doc("Whether the JVMs of one user on a host fetch a broadcast once between them, and map the same files.");

    static final ConfigKey<Duration> RELEASE_TIMEOUT = ConfigKey.ofDuration(
                    "piececast.release.timeout", MIN_TIMEOUT, MAX_TIMEOUT)
            .defaultValue(Duration.ofSeconds(3))
            .doc("How long a blocking unpersist or destroy waits for a receiver that does not answer.");

    static final ConfigKey<String> ALLOWED_CLASSES = SafetyKeys.ALLOWED_CLASSES;

    static final ConfigKey<Boolean> REMOTE_DESTROY = ConfigKey.ofBoolean("piececast.remote.destroy")
            .defaultValue(true)
            .doc(
                    "Whether a destroy in another manager ends this one's broadcast. Otherwise it drops only the caller's copy.");

    static final List<ConfigKey<?>> ALL = List.of(
            BLOCK_SIZE,
            VALUE_MAX_SIZE,
            CACHE_MEMORY,
            HOST_SHARING,
            RELEASE_TIMEOUT,
            ALLOWED_CLASSES,
            SafetyKeys.PLAINTEXT,
            REMOTE_DESTROY);

    private TorrentConfigKeys() {}
}

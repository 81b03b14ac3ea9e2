package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import io.piececast.Broadcast;
import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchProgress;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Encrypted pieces that the JVMs of a host share. An origin opened without {@code SAME_HOST} is on another host. */
class HostSharingTest extends ScenarioSupport {
    private static final int SIZE = 8 * MIB;

    @Test
    void sharingIsEnabledByDefault() {
        BroadcastManager.Builder defaults = BroadcastManager.builder().set("piececast.store.dir", directory.toString());
        Broadcast<byte[]> handle = closeAfterTest(defaults.open()).broadcast(randomBytes(SIZE));
        BroadcastManager receiver = closeAfterTest(defaults.open());
        RecordingListener events = RecordingListener.attachTo(receiver);

        assertIsRandom(resolveAt(receiver, handle).value(), SIZE);

        assertThat(getFetchedBytes(receiver)).isZero();
        assertThat(getCounter(receiver, Counter.BYTES_FROM_HOST))
                .isEqualTo(receiver.broadcasts().get(0).wireSize());
        events.awaitEvent(BroadcastEvent.Type.SETTLED);
        assertThat(events.progress).filteredOn(FetchProgress::done).hasSize(1);
    }

    @Test
    void receiversShareOneFetchAndTheOriginCountsThemAll() throws Exception {
        BroadcastManager origin = open();
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(SIZE));
        List<BroadcastManager> receivers =
                Stream.generate(() -> open(SAME_HOST)).limit(4).toList();

        for (var read : receivers.stream()
                .map(receiver -> resolveAt(receiver, handle).valueAsync())
                .toList()) {
            assertIsRandom(read.get(), SIZE);
        }

        assertThat(receivers.stream()
                        .mapToLong(ScenarioSupport::getFetchedBytes)
                        .sum())
                .isBetween((long) SIZE, SIZE * 5L / 4);
        waitUntil(() -> assertThat(origin.broadcasts().get(0).finished()).isEqualTo(4));
        handle.destroy(true);
        assertThat(directory).isEmptyDirectory();
        assertThat(receivers).allMatch(receiver -> getStoredBytes(receiver) == 0);
    }

    @Test
    void aStalledFetchIsResumedByAnotherManagerAndBothFinish() throws Exception {
        PausePoint network = new PausePoint();
        BroadcastManager stalled = open(InterceptingTransport.pausingAfter(SIZE / PIECE_SIZE / 2, network), SAME_HOST);
        closeAfterTest(network);
        BroadcastManager other = open(SAME_HOST);
        Broadcast<byte[]> handle = open("block.size=64KiB").broadcast(randomBytes(SIZE));
        CompletableFuture<byte[]> stalledRead = resolveAt(stalled, handle).valueAsync();
        network.awaitPaused();

        assertIsRandom(resolveAt(other, handle).value(), SIZE);
        assertThat(getFetchedBytes(other)).isBetween(SIZE / 3L, SIZE * 2L / 3);

        network.release();
        assertIsRandom(stalledRead.get(), SIZE);
    }

    @Test
    void theLastManagerDeletesTheFilesAlthoughAnotherInItsJvmOpenedThem() throws Exception {
        String token = open().broadcast(randomBytes(SIZE)).token();
        BroadcastManager first = open(SAME_HOST);
        BroadcastManager second = open(SAME_HOST);
        first.resolve(token).value();
        second.resolve(token).value();
        second.close();

        RemoteJvm otherReader = launchJvm(SAME_HOST);
        assertThat(otherReader.call(() -> {
                    try (BroadcastManager manager = BroadcastManager.open()) {
                        assertIsRandom(manager.<byte[]>resolve(token).value(), SIZE);
                        return getFetchedBytes(manager);
                    }
                }))
                .isZero();
        assertThat(findSharedFile()).exists();

        first.close();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void killedOrSuspendedJvmsAffectNoOtherAndLeakNoFiles() throws Exception {
        Random random = new Random(6);
        BroadcastManager origin = open();
        BroadcastManager survivor = open(SAME_HOST);
        for (int round = 0; round < 3; round++) {
            Broadcast<byte[]> handle = origin.broadcast(randomBytes(4 * SIZE));
            String token = handle.token();
            RemoteJvm faulty = launchJvm(SAME_HOST);
            long thresholdBytes = random.nextInt(SIZE);
            faulty.run(() -> {
                BroadcastManager manager = BroadcastManager.getDefault();
                var _ = manager.resolve(token).valueAsync();
                waitUntil(() -> assertThat(getFetchedBytes(manager)).isGreaterThan(thresholdBytes));
            });
            if (round == 0) {
                faulty.kill();
            } else {
                faulty.sendSignal("STOP");
            }

            assertIsRandom(resolveAt(survivor, handle).value(), 4 * SIZE);

            if (round == 1) {
                faulty.sendSignal("CONT");
                faulty.run(() -> assertIsRandom(
                        BroadcastManager.getDefault().<byte[]>resolve(token).value(), 4 * SIZE));
            }
            faulty.kill();
            handle.destroy(true);
            assertThat(listFiles(directory)).noneMatch(file -> file.toString().contains("piececast-host-"));
        }
        open().close();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aCopyHeldByASuspendedJvmIsUnreadableAfterDestroy() throws Exception {
        Broadcast<byte[]> handle = open().broadcast(randomBytes(MIB));
        String token = handle.token();
        RemoteJvm suspended = launchJvm(SAME_HOST);
        suspended.run(() -> BroadcastManager.getDefault().resolve(token).value());
        readOnceOnTheHost(token);
        suspended.sendSignal("STOP");

        handle.destroy();

        assertThat(findSharedFile()).exists();
        assertThatThrownBy(open(SAME_HOST).resolve(token)::value).isInstanceOf(BroadcastDestroyedException.class);
    }

    @Test
    void aCorruptSharedPieceIsFetchedAgainOnceForAll() throws IOException {
        Broadcast<byte[]> handle = open().broadcast(randomBytes(SIZE));
        resolveAt(open(SAME_HOST), handle).value();
        readOnceOnTheHost(handle.token());
        try (RandomAccessFile file = new RandomAccessFile(findSharedFile().toFile(), "rw")) {
            file.seek(MIB + 1000);
            file.write(new byte[100]);
        }

        BroadcastManager second = open(SAME_HOST);
        assertIsRandom(resolveAt(second, handle).value(), SIZE);
        assertThat(getCounter(second, Counter.DAMAGED_PIECES)).isPositive();

        BroadcastManager third = open(SAME_HOST);
        assertIsRandom(resolveAt(third, handle).value(), SIZE);
        assertThat(getFetchedBytes(third)).isZero();
    }

    @Test
    void piecesBeyondTheDiskQuotaAreReceivedButNotShared() {
        Broadcast<byte[]> handle = open(SAME_HOST, "store.disk=1MiB").broadcast(randomBytes(SIZE));
        BroadcastManager receiver = open(SAME_HOST, "store.disk=1MiB");

        assertIsRandom(resolveAt(receiver, handle).value(), SIZE);

        assertThat(getCounter(receiver, Counter.STORE_DISK_BYTES)).isLessThanOrEqualTo(MIB);
    }

    @Test
    void theSharedFileIsEncryptedAndOwnerOnly() throws IOException {
        open(SAME_HOST, "codec=none").broadcast("a secret phrase ".repeat(PIECE_SIZE));

        assertThat(new String(Files.readAllBytes(findSharedFile()), StandardCharsets.ISO_8859_1))
                .doesNotContain("secret");
        try (Stream<Path> roots = Files.list(directory)) {
            assertThat(roots)
                    .isNotEmpty()
                    .allSatisfy(root -> assertThat(Files.getPosixFilePermissions(root))
                            .isEqualTo(PosixFilePermissions.fromString("rwx------")));
        }
    }

    @Test
    void manySmallBroadcastsHoldFewDescriptorsAndDirectoriesAndALargeOneIsStillShared() throws IOException {
        UnixOperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class);
        BroadcastManager origin = open(SAME_HOST);
        Broadcast<byte[]> small = origin.broadcast(randomBytes(130 * KIB));
        long descriptorsBefore = system.getOpenFileDescriptorCount();

        for (int count = 0; count < 300; count++) {
            small = origin.broadcast(randomBytes(130 * KIB));
        }

        assertThat(system.getOpenFileDescriptorCount() - descriptorsBefore).isLessThan(50);
        try (Stream<Path> roots = Files.list(directory)) {
            assertThat(roots).hasSizeLessThan(50);
        }
        BroadcastManager receiver = open(SAME_HOST);
        assertIsRandom(resolveAt(receiver, origin.broadcast(randomBytes(SIZE))).value(), SIZE);
        assertThat(getFetchedBytes(receiver)).isZero();
        assertIsRandom(resolveAt(receiver, small).value(), 130 * KIB);
    }

    /** A host's only reader keeps its pieces in memory. A second reader makes it write the shared file. */
    private void readOnceOnTheHost(String token) {
        try (BroadcastManager otherReader = open(SAME_HOST)) {
            otherReader.resolve(token).value();
            assertThat(getFetchedBytes(otherReader)).isZero();
        }
    }

    private Path findSharedFile() throws IOException {
        return listFiles(directory).stream()
                .filter(file -> file.endsWith("blocks-v1"))
                .findFirst()
                .orElseThrow();
    }
}

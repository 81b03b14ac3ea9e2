package io.piececast.spark;

import static io.piececast.spark.SampleFiles.LARGE_BYTES;
import static io.piececast.spark.SampleFiles.createFile;
import static io.piececast.spark.SampleFiles.isAddedFileIntact;
import static io.piececast.spark.SampleFiles.isIntact;
import static io.piececast.tasks.ClusterContract.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.BroadcastManager;
import io.piececast.spark.PluginMessage.FileOffer;
import io.piececast.spark.PluginMessage.FileStatus;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.JobArtifactState;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Test;
import scala.Option;

/** The rules of stock Spark for added files, with the large ones sent through the swarm. */
class AddedFileCases {
    private final SparkSetup setup = SparkSetup.DEFAULT;
    private final JavaSparkContext context = setup.context();

    static long countPublications(String fileName) {
        return BroadcastManager.getDefault().broadcasts().stream()
                .filter(info -> info.createdAt().equals("Spark's file " + fileName))
                .count();
    }

    /** Serves a file without adding it to the job, whose every later task would fetch it. */
    private static String serveFile(Path file) {
        return SparkEnv.get().rpcEnv().fileServer().addFile(file.toFile());
    }

    private static Path fetchFile(String url, boolean overwrite) {
        SparkConf conf = SparkEnv.get().conf().clone().set("spark.files.overwrite", String.valueOf(overwrite));
        return Utils.fetchFile(url, Path.of("").toAbsolutePath().toFile(), conf, null, 0, false, true)
                .toPath();
    }

    @Test
    void startupFilesAreFetchedOnceAndBeforeOtherPluginsStart() {
        assertThat(setup.collectAnswers(() -> Files.readString(Path.of(SparkFiles.get(StartupProbePlugin.RESULT)))))
                .containsOnly("true");
        assertThat(setup.collectAnswers(() -> isIntact(Path.of(SparkFiles.get("startup-small.bin")), 100)))
                .containsOnly(true);
        assertThat(countPublications(StartupProbePlugin.FILE)).isOne();
        assertThat(countPublications("startup.zip")).isOne();
        assertThat(countPublications("startup-small.bin")).isZero();
    }

    @Test
    void aLargeFileGetsTheModeOfOneThatStockSparkSends() {
        context.addFile(createFile("large.sh", LARGE_BYTES).toString());
        context.addFile(createFile("small.sh", 100).toString());

        assertThat(setup.collectAnswers(() -> Files.getPosixFilePermissions(Path.of(SparkFiles.get("large.sh")))
                        .equals(Files.getPosixFilePermissions(Path.of(SparkFiles.get("small.sh"))))))
                .containsOnly(true);
        assertThat(countPublications("large.sh")).isOne();
        assertThat(countPublications("small.sh")).isZero();
    }

    @Test
    void anAddedArchiveIsUnpackedUnderItsFragment() {
        context.sc().addArchive(SampleFiles.createArchive("added.zip") + "#unpacked");

        assertThat(setup.collectAnswers(() -> isAddedFileIntact("unpacked/" + SampleFiles.ARCHIVE_ENTRY)))
                .containsOnly(true);
        assertThat(countPublications("added.zip")).isOne();
    }

    @Test
    void aSessionSeesOnlyItsOwnFiles() {
        JobArtifactSet.withActiveJobArtifactState(new JobArtifactState("first", Option.empty()), () -> {
            context.addFile(createFile("private.bin", LARGE_BYTES).toString());
            return assertThat(setup.collectAnswers(() -> isIntact(Path.of("first/private.bin"), LARGE_BYTES)))
                    .containsOnly(true);
        });

        JobArtifactSet.withActiveJobArtifactState(
                new JobArtifactState("second", Option.empty()),
                () -> assertThat(setup.collectAnswers(() ->
                                Files.exists(Path.of("second/private.bin")) || Files.exists(Path.of("private.bin"))))
                        .containsOnly(false));
        assertThat(countPublications("private.bin")).isOne();
    }

    @Test
    void aRewrittenFileIsSentAgainAndMeetsSparksOverwriteCheck() {
        String url = serveFile(createFile("rewritten.bin", LARGE_BYTES));
        assertThat(setup.collectAnswers(() -> isIntact(fetchFile(url, false), LARGE_BYTES)))
                .containsOnly(true);

        createFile("rewritten.bin", LARGE_BYTES + 1);

        assertThat(setup.collectAnswers(
                        () -> catchThrowable(() -> fetchFile(url, false)).getMessage()))
                .allMatch(message -> message.contains("exists and does not match contents"));
        assertThat(setup.collectAnswers(() -> isIntact(fetchFile(url, true), LARGE_BYTES + 1)))
                .containsOnly(true);
        assertThat(countPublications("rewritten.bin")).isEqualTo(2);
        assertThat(setup.collectAnswers(() -> Files.readString(Path.of("stderr"))))
                .noneMatch(log -> log.contains("rewritten.bin falls back"));
    }

    @Test
    void aDeletedFileGivesSparksOwnError() throws IOException {
        Path file = createFile("deleted.bin", LARGE_BYTES);
        String url = serveFile(file);
        setup.queryExecutors(() -> fetchFile(url, false).toString());

        Files.delete(file);

        assertThat(setup.collectAnswers(
                        () -> catchThrowable(() -> fetchFile(url, false)).getMessage()))
                .containsOnly("Stream '/files/deleted.bin' was not found.");
    }

    @Test
    void anAbandonedReadEndsAndALaterOneGetsTheFile() {
        String url = serveFile(createFile("abandoned.bin", LARGE_BYTES));

        assertThat(setup.collectAnswers(() -> {
                    try (ReadableByteChannel channel = SparkEnv.get().rpcEnv().openChannel(url)) {
                        channel.read(ByteBuffer.allocate(10));
                    }
                    waitUntil(() -> Thread.getAllStackTraces().values().stream()
                            .flatMap(Arrays::stream)
                            .noneMatch(frame -> frame.getClassName().equals(AddedFileFormat.class.getName())));
                    return isIntact(fetchFile(url, false), LARGE_BYTES);
                }))
                .containsOnly(true);
    }

    @Test
    void anIdleBroadcastIsDestroyedAndAnExecutorWithItsOfferFallsBack() throws Exception {
        String url = serveFile(createFile("idle.bin", LARGE_BYTES));
        AtomicReference<PluginMessage> reply = new AtomicReference<>();
        try (FilePublisher publisher =
                new FilePublisher(SparkEnv.get().rpcEnv(), SparkBroadcastService.current(), Duration.ofMillis(500))) {
            waitUntil(() -> reply.updateAndGet(_ -> publisher.requestFile(url)) != FileStatus.PENDING);
            assertThat(reply.get()).isInstanceOf(FileOffer.class);
            waitUntil(() -> countPublications("idle.bin") == 0);
        }
        byte[] staleOffer = reply.get().encode();

        assertThat(setup.collectAnswers(() -> {
                    PluginContext driver = (PluginContext) Proxy.newProxyInstance(
                            PluginContext.class.getClassLoader(),
                            new Class<?>[] {PluginContext.class},
                            (_, _, _) -> staleOffer);
                    try (InputStream in =
                            Channels.newInputStream(new FileFetcher(driver, SparkBroadcastService.current())
                                    .open(url, () -> SparkEnv.get().rpcEnv().openChannel(url)))) {
                        return Arrays.equals(in.readAllBytes(), SampleJob.createRandomBytes(LARGE_BYTES));
                    }
                }))
                .containsOnly(true);
        assertThat(setup.collectAnswers(() -> Files.readString(Path.of("stderr"))))
                .allMatch(log -> log.contains("Piececast: File idle.bin falls back to stock Spark"));
    }
}

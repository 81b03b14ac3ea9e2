package io.piececast.core.scenarios;

import static io.piececast.core.scenarios.FileTrees.createLink;
import static io.piececast.core.scenarios.FileTrees.describeTree;
import static io.piececast.core.scenarios.FileTrees.runShell;
import static io.piececast.core.scenarios.FileTrees.writeFile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastException;
import io.piececast.BroadcastManager;
import io.piececast.files.FilesFormatProvider;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class FilesTest extends ScenarioSupport {
    @TempDir
    Path workDirectory;

    private Path source;

    @BeforeEach
    void createSource() throws IOException {
        source = Files.createDirectory(workDirectory.resolve("model"));
    }

    @Test
    void formatAllowListRejectsOtherValuesBeforeFetching() throws Exception {
        BroadcastManager origin = open();
        BroadcastManager receiver = open("format.allow=files, array");

        assertThatThrownBy(resolveAt(receiver, origin.broadcast(new ArrayList<>(List.of("text"))))::value)
                .hasMessageContainingAll("format 'object'", "piececast.format.allow=files, array");
        assertThat(getFetchedBytes(receiver)).isZero();
        assertThatThrownBy(() -> receiver.broadcast(List.of("text"))).hasMessageContaining("format 'object'");
        assertThat(resolveAt(receiver, origin.broadcast(new int[] {7})).value()).containsExactly(7);
        assertThatThrownBy(() -> open("format.allow=fiels")).hasMessageContaining("Closest known name: files");
    }

    @Test
    void extractionTargetReceivesTheOnlyCopy(@TempDir Path parent) throws Exception {
        Path file = Files.writeString(parent.resolve("weights"), "text");
        Path target = Files.createDirectory(parent.resolve("target"));
        FilesFormatProvider files = new FilesFormatProvider((_, writer) -> writer.copyInto(target));
        BroadcastManager receiver = open(files);

        Path copy = resolveAt(receiver, open(files).broadcastFile(file)).value();
        receiver.close();

        assertThat(copy).isEqualTo(target.resolve("weights")).hasContent("text").isWritable();
    }

    @Test
    void aDirectoryIsReceivedAsACompleteReadOnlySnapshot() throws Exception {
        Files.write(source.resolve("weights.bin"), randomBytes(3 * MIB + 1));
        Files.createDirectories(source.resolve("empty/directory"));
        writeFile(source, "empty/file", "");
        writeFile(source, "odd/ space\nline\\%41..", "text");
        assertThat(writeFile(source, "bin/run", "exit 0").toFile().setExecutable(true))
                .isTrue();
        Map<String, String> expected = describeTree(source);
        Broadcast<Path> broadcast = open().broadcastFile(source);
        HostFolder.deleteTree(source);

        Path copy = resolveAt(open(), broadcast).value();

        assertThat(describeTree(copy)).isEqualTo(expected).isEqualTo(describeTree(broadcast.value()));
        try (Stream<Path> paths = Files.walk(copy)) {
            for (Path path : paths.toList()) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                        .matches("r-[-x]------");
            }
        }
        broadcast.destroy(true);
        waitUntil(() -> assertThat(directory).isEmptyDirectory());
    }

    @Test
    void equalNamesDoNotCollide() throws Exception {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        Path first = resolveAt(receiver, origin.broadcastFile(writeFile(source, "one/data", "first")))
                .value();
        Path second = resolveAt(receiver, origin.broadcastFile(writeFile(source, "two/data", "")))
                .value();

        assertThat(first).hasFileName("data").hasContent("first");
        assertThat(second).hasFileName("data").isEmptyFile();
    }

    @Test
    void theCopyHasTheNameThatTheCallerUsed() throws Exception {
        BroadcastManager origin = open();
        writeFile(source, "inner/file", "text");

        assertThat(origin.broadcastFile(createLink(workDirectory, "current", "model"))
                        .value())
                .hasFileName("current")
                .isDirectory();
        assertThat(origin.broadcastFile(source.resolve("inner/..")).value()).hasFileName("model");
        assertThat(origin.broadcastFile(source.resolve(".")).value()).hasFileName("model");
    }

    @Test
    void theJvmsOfAHostGetTheSameFiles() throws Exception {
        writeFile(source, "file", "text");
        Broadcast<Path> broadcast = open().broadcastFile(source);

        assertThat(resolveAt(open(SAME_HOST), broadcast).value())
                .isEqualTo(resolveAt(open(SAME_HOST), broadcast).value());
    }

    @Test
    void internalLinksArePreservedAndResolveInsideTheCopy() throws Exception {
        writeFile(source, "lib/z.so.1.2", "code");
        createLink(source, "lib/z.so.1", "z.so.1.2");
        createLink(source, "bin/z", "../lib/z.so.1");
        createLink(source, "bin/root", "..");
        createLink(source, "dangling", "nothing");
        createLink(source, "loop", "loop");
        Map<String, String> relativeEntries = describeTree(source);
        createLink(source, "bin/absolute", source.resolve("lib/z.so.1.2"));
        createLink(source, "around", "../model/lib");
        createLink(source, "itself", source);
        runShell(source, "ln -s .//lib// unnormalized");

        Path copy = open().broadcastFile(source).value();

        assertThat(describeTree(copy)).containsAllEntriesOf(relativeEntries);
        for (String name : List.of("bin/z", "bin/absolute", "around/z.so.1", "itself/bin/z", "unnormalized/z.so.1")) {
            assertThat(copy.resolve(name).toRealPath())
                    .isEqualTo(copy.resolve("lib/z.so.1.2").toRealPath());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside", "here/../outside", "ABSOLUTE"})
    void anExternalLinkIsRejectedUnlessFollowLinksIsSet(String target) throws Exception {
        Path outside = writeFile(workDirectory, "outside", "blob");
        createLink(source, "here", ".");
        createLink(source, "exit", target.equals("ABSOLUTE") ? outside : target);

        assertRejected(open(), source, "exit is a link to", "piececast.files.follow.links");
        Path followed =
                open("files.follow.links=true").broadcastFile(source).value().resolve("exit");
        assertThat(followed).hasContent("blob").matches(path -> !Files.isSymbolicLink(path));
    }

    @Test
    void linksInAFollowedDirectoryKeepTheirTargets() throws Exception {
        writeFile(source, "name", "inside");
        writeFile(workDirectory, "name", "outside");
        createLink(workDirectory, "shared/up", "../name");
        createLink(workDirectory, "shared/back", "../model/name");
        createLink(source, "shared", "../shared");
        BroadcastManager origin = open("files.follow.links=true");

        Path copy = origin.broadcastFile(source).value();

        assertThat(copy.resolve("shared/up")).hasContent("outside");
        assertThat(copy.resolve("shared/back")).hasContent("inside");
        createLink(workDirectory, "shared/all", "..");
        assertRejected(origin, source, "would never end");
    }

    @Test
    void specialFilesAndDanglingOutsideLinksAreSkippedWithOneWarning() throws Exception {
        writeFile(source, "file", "text");
        Map<String, String> expected = describeTree(source);
        createLink(source, "dangling", "../missing");
        runShell(source, "mkfifo pipe");
        closeAfterTest(ServerSocketChannel.open(StandardProtocolFamily.UNIX))
                .bind(UnixDomainSocketAddress.of(source.resolve("ipc")));
        LogCapture logs = closeAfterTest(new LogCapture());

        assertThat(describeTree(open().broadcastFile(source).value())).isEqualTo(expected);
        assertThat(logs.warnings).singleElement().asString().contains("Skipped 3", "/dangling (", "/pipe (", "/ipc (");
    }

    @Test
    void anUnsupportedSourceIsReported() throws Exception {
        BroadcastManager origin = open();
        Files.write(source.resolve("a"), randomBytes(MIB));
        runShell(source, "mkfifo pipe");

        assertRejected(origin, source.resolve("pipe"), "pipe is a pipe, a socket or a device");
        assertRejected(origin, workDirectory.resolve("absent"), "absent does not exist");
        assertRejected(open("value.max.size=64KiB"), source.resolve("a"), "piececast.value.max.size");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aVeryDeepTreeIsTransferredAndDeleted() throws Exception {
        BroadcastManager origin = open();
        String deep = "d/".repeat(1780);
        writeFile(source, deep + "file", "text");
        try {
            Broadcast<Path> broadcast = origin.broadcastFile(source);
            assertThat(broadcast.value().resolve(deep + "file")).hasContent("text");
            broadcast.destroy(true);
            waitUntil(() -> assertThat(directory).isEmptyDirectory());

            writeFile(source, deep + "x".repeat(100), "");
            assertRejected(origin, source, "more than 3584 bytes");
        } finally {
            HostFolder.deleteTree(source);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void namesArePreservedByAJvmThatCannotDecodeThem() throws Exception {
        // Composed and decomposed accents, Chinese, and two names that are not UTF-8.
        runShell(
                source,
                "for n in '\\303\\251' 'e\\314\\201' '\\344\\270\\255' '\\377' '\\376'; do n=$(printf \"$n\");"
                        + " mkdir $n; echo $n > $n/$n; ln -s ../$n/$n $n/link; done");
        String token = open().broadcastFile(source).token();
        ProcessBuilder builder = new ProcessBuilder(
                RemoteJvm.JAVA_EXECUTABLE,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dpiececast.store.dir=" + workDirectory.resolve("store"),
                "-cp",
                System.getProperty("java.class.path"),
                Relay.class.getName(),
                token);
        builder.environment().put("LC_ALL", "C");
        Process relay = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        closeAfterTest(relay::destroyForcibly);

        Path copy = open().<Path>resolve(relay.inputReader(UTF_8).readLine()).value();

        assertThat(describeTree(copy)).isEqualTo(describeTree(source)).hasSize(16);
        relay.getOutputStream().close();
        assertThat(relay.waitFor()).isZero();
        assertThat(workDirectory.resolve("store")).isEmptyDirectory();
    }

    /** Fetches files and broadcasts them again, until its input ends. */
    static final class Relay {
        public static void main(String[] args) throws IOException {
            try (BroadcastManager manager = BroadcastManager.open()) {
                System.out.println(
                        manager.broadcastFile(manager.<Path>resolve(args[0]).value())
                                .token());
                System.in.readAllBytes();
            }
        }
    }

    @Test
    void noCopyIsMadeWherePlaintextIsForbidden() throws Exception {
        Broadcast<Path> broadcast = open().broadcastFile(writeFile(source, "file", "text"));

        assertThatThrownBy(resolveAt(open("store.plaintext=false"), broadcast)::value)
                .hasMessageContaining("piececast.store.plaintext");
    }

    @Test
    @Tag("heavy")
    @Timeout(600)
    void fiveGibibytesPassThroughHeapsOf128Mebibytes() throws Exception {
        Path file = source.resolve("large");
        SplittableRandom random = new SplittableRandom(5);
        byte[] chunk = new byte[MIB];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < 5 * 1024; i++) {
                random.nextBytes(chunk);
                out.write(chunk);
            }
        }
        String name = file.toString();
        String token = launchJvm("-Xmx128m")
                .call(() -> BroadcastManager.getDefault()
                        .broadcastFile(Path.of(name))
                        .token());

        long mismatch = launchJvm("-Xmx128m", SAME_HOST)
                .call(() -> Files.mismatch(
                        BroadcastManager.getDefault().<Path>resolve(token).value(), Path.of(name)));

        assertThat(mismatch).isEqualTo(-1);
    }

    private static void assertRejected(BroadcastManager origin, Path path, String... messageParts) {
        int broadcastCount = origin.broadcasts().size();
        assertThatThrownBy(() -> origin.broadcastFile(path))
                .isInstanceOf(BroadcastException.class)
                .hasMessageContainingAll(messageParts);
        assertThat(origin.broadcasts()).hasSize(broadcastCount);
    }
}

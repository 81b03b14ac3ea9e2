package io.piececast.transport.aeron;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.condition.OS.LINUX;

import io.aeron.driver.MediaDriver;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(LINUX)
class SeparateProcessTest {
    private static final String MISC = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";
    private static final String NIO = "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED";
    private static final Duration PAUSE = Duration.ofSeconds(20);

    @TempDir
    Path directory;

    private Process child;

    @AfterEach
    void killChild() throws InterruptedException {
        child.destroyForcibly().waitFor();
    }

    @Test
    void theMissingFlagIsNamed() throws Exception {
        start(List.of());
        assertThat(child.waitFor()).isOne();
        assertThat(readStandardError())
                .contains("ConfigException", "--add-opens java.base/jdk.internal.misc=ALL-UNNAMED")
                .doesNotContain("IllegalAccessError");
    }

    @Test
    void itWorksWithoutOffloadAndNamesThatFlag() throws Exception {
        start(List.of(MISC));
        try (Transport transport = EchoServer.startTransport()) {
            new EchoClient(transport, readChildAddress()).exchange(100);
        }
        assertThat(readStandardError()).containsOnlyOnce("--add-opens java.base/sun.nio.ch=ALL-UNNAMED");
    }

    @Test
    void theTransportWorksAgainAfterHeapExhaustion() throws Exception {
        start(HeapExhaustion.class, List.of(MISC, NIO, "-Xmx24m", "-XX:+UseSerialGC"));
        assertThat(child.waitFor(60, TimeUnit.SECONDS)).isTrue();
        assertThat(child.exitValue()).as(readStandardError()).isZero();
    }

    @Test
    void killedPeerIsDetectedAndLeavesNoFile() throws Exception {
        Path buffers = directory.resolve("buffers");
        start(List.of(MISC, NIO), "dir=" + buffers);
        try (Transport transport = EchoServer.startTransport()) {
            EchoClient echoClient = new EchoClient(transport, readChildAddress());
            echoClient.exchange(10);
            child.destroyForcibly().waitFor();
            assertThat(echoClient.closed.get(20, TimeUnit.SECONDS)).hasMessageContaining("Lost");
        }
        try (Stream<Path> remainingFiles = Files.walk(buffers)) {
            assertThat(remainingFiles.filter(Files::isRegularFile)).isEmpty();
        }
        assertThat(readStandardError()).doesNotContain("WARNING");
    }

    @Test
    @Tag("heavy")
    void connectionSurvivesALongPauseWithFramesInFlight() throws Exception {
        start(List.of(MISC, NIO));
        try (Transport transport = EchoServer.startTransport()) {
            EchoClient echoClient = new EchoClient(transport, readChildAddress());
            echoClient.send(200, 100_000);
            FutureTask<?> more = new FutureTask<>(() -> {
                echoClient.exchange(200);
                return null;
            });
            sendSignal("STOP");
            new DaemonThreads("caller").newThread(more).start();
            Thread.sleep(PAUSE.toMillis());
            sendSignal("CONT");
            more.get();
            assertThat(echoClient.closed).isNotDone();
        }
    }

    @Test
    @Tag("heavy")
    void clientRestartsAfterItsExternalDriverTimesItOut() throws Exception {
        try (MediaDriver driver = StockDriver.launch(directory.resolve("driver"));
                Transport transport = EchoServer.startTransport()) {
            start(List.of(MISC), "driver=" + driver.aeronDirectoryName());
            InetSocketAddress address = readChildAddress();
            EchoClient echoClient = new EchoClient(transport, address);
            echoClient.exchange(10);
            sendSignal("STOP");
            Thread.sleep(PAUSE.toMillis());
            sendSignal("CONT");
            assertThat(echoClient.closed.get()).isInstanceOf(IOException.class);
            EchoClient.connectWithRetry(transport, address).exchange(10);
        }
    }

    private void start(List<String> flags, String... settings) throws IOException {
        start(EchoServer.class, flags, settings);
    }

    private void start(Class<?> mainClass, List<String> flags, String... settings) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-XX:TieredStopAtLevel=1");
        command.addAll(flags);
        command.add("-Djava.io.tmpdir=" + directory);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
        command.addAll(List.of(settings));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(Set.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS"));
        child = builder.redirectError(directory.resolve("errors").toFile()).start();
    }

    private InetSocketAddress readChildAddress() throws IOException {
        String port = child.inputReader(UTF_8).readLine();
        assertThat(port).as(readStandardError()).isNotNull();
        return new InetSocketAddress(EchoServer.ANY_PORT.getAddress(), Integer.parseInt(port));
    }

    private String readStandardError() throws IOException {
        return Files.readString(directory.resolve("errors"));
    }

    private void sendSignal(String name) throws Exception {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + child.pid()).start();
        assertThat(kill.waitFor()).isZero();
    }
}

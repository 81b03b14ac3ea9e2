package io.piececast.transport.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.PluginKind;
import io.piececast.spi.Transport;
import io.piececast.testkit.PluginRig;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Memory and class loader footprint, measured in a new JVM with tight limits. */
class NettyFootprintTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @TempDir
    Path directory;

    /** 1,000 connections each send a piece and become idle. One then sends more than the direct memory limit. */
    static final class ManyConnectionsMain {
        private ManyConnectionsMain() {}

        public static void main(String[] args) throws Exception {
            try (Transport transport = new NettyTransport(2)) {
                FrameCountingHandler server = new FrameCountingHandler();
                InetSocketAddress address = transport.listen(ANY_PORT, () -> server);
                ByteBuffer piece = ByteBuffer.allocateDirect(256 << 10);
                for (int i = 0; i < 1000; i++) {
                    FrameCountingHandler.connect(transport, address).send(piece);
                    server.frames.acquire();
                }
                System.gc();
                long heap =
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
                FrameCountingHandler.connect(transport, address).send(ByteBuffer.allocate(32 << 20));
                server.frames.acquire();
                long direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
                System.out.print(
                        heap < 16 << 20 && direct < 2 << 20
                                ? "small"
                                : "The heap holds " + heap + ", and direct memory " + direct);
            }
        }
    }

    /** Netty is first used by a job in its own class loader, which must remain collectable. */
    static final class ClassLoaderLeakMain {
        private ClassLoaderLeakMain() {}

        public static void main(String[] args) throws Exception {
            try (PluginRig rig = new PluginRig()) {
                Reference<?> loader = runJob(() -> {
                    Transport transport =
                            rig.create(PluginKind.TRANSPORT, new NettyTransportProvider(), new Properties());
                    FrameCountingHandler server = new FrameCountingHandler();
                    FrameCountingHandler.connect(transport, transport.listen(ANY_PORT, () -> server))
                            .send(ByteBuffer.allocate(10));
                    server.frames.acquire();
                    return server;
                });
                // The job's thread may still be ending after it has been joined.
                for (int i = 0; i < 50 && loader.get() != null; i++) {
                    System.gc();
                }
                System.out.print(loader.get() == null ? "collected" : "pinned");
            }
        }

        private static Reference<?> runJob(Callable<?> work) throws Exception {
            URL[] classPath = {
                TransportJob.class.getProtectionDomain().getCodeSource().getLocation()
            };
            try (URLClassLoader loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
                FutureTask<?> task = new FutureTask<>(work);
                Thread thread = new Thread((Runnable) loader.loadClass(TransportJob.class.getName())
                        .getConstructor(Runnable.class)
                        .newInstance(task));
                thread.setContextClassLoader(loader);
                thread.start();
                thread.join();
                task.get();
                return new WeakReference<>(loader);
            }
        }
    }

    /** Puts a class of the job's loader on the stack. */
    public record TransportJob(Runnable work) implements Runnable {
        @Override
        public void run() {
            work.run();
        }
    }

    @Test
    void idleConnectionsUseLittleHeapAndDirectMemory() throws Exception {
        assertThat(runAndReadOutput(ManyConnectionsMain.class)).isEqualTo("small");
    }

    @Test
    void theCallersLoaderIsNotPinnedAndNothingIsPrinted() throws Exception {
        assertThat(runAndReadOutput(ClassLoaderLeakMain.class)).isEqualTo("collected");
    }

    private String runAndReadOutput(Class<?> main) throws Exception {
        Path output = directory.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx160m",
                        "-XX:MaxDirectMemorySize=16m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            child.waitFor(60, TimeUnit.SECONDS);
            return Files.readString(output);
        } finally {
            child.destroyForcibly();
        }
    }
}

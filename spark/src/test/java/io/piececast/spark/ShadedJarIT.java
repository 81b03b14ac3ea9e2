package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.Test;

/** What the shaded jar holds. */
class ShadedJarIT {
    @Test
    void containsNoUnrelocatedLibrary() throws IOException {
        try (ZipFile jar = new ZipFile(SparkHome.PLUGIN.toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .allMatch(name ->
                            name.matches("io/piececast/.*|META-INF/(MANIFEST.MF|LICENSE|services/io\\.piececast\\..*)"))
                    .contains(
                            "io/piececast/spark/PiececastPlugin.class",
                            "io/piececast/BroadcastManager.class",
                            "io/piececast/table/BroadcastTable.class",
                            "io/piececast/tasks/Cluster.class",
                            "io/piececast/shaded/io/netty/channel/Channel.class");
        }
    }

    @Test
    void broadcastsWithNoOtherLibraryButSparksLz4() throws Exception {
        URL lz4 = LZ4Factory.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {SparkHome.PLUGIN.toUri().toURL(), lz4}, ClassLoader.getPlatformClassLoader())) {
            Class<?> managers = loader.loadClass(BroadcastManager.class.getName());
            try (AutoCloseable origin =
                            (AutoCloseable) managers.getMethod("open").invoke(null);
                    AutoCloseable receiver =
                            (AutoCloseable) managers.getMethod("open").invoke(null)) {
                Object sent = managers.getMethod("broadcast", Object.class).invoke(origin, new long[100_000]);
                Object received = managers.getMethod("resolve", String.class)
                        .invoke(receiver, sent.getClass().getMethod("token").invoke(sent));
                assertThat(received.getClass().getMethod("value").invoke(received))
                        .isEqualTo(new long[100_000]);
            }
        }
    }
}

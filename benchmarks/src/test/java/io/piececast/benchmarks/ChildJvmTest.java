package io.piececast.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
    @Test
    void callsRunInAnotherProcessThatEndsWithItsHosts() {
        long pid;
        Path directory;
        try (Hosts hosts = new Hosts(NetworkSpec.LOOPBACK)) {
            directory = hosts.getDirectory();
            ChildJvm jvm = hosts.launchJvm(0, "child", List.of("-Dwho={name}", "-Xlog:gc"));
            pid = jvm.call(() -> ProcessHandle.current().pid());

            assertThat(pid).isNotEqualTo(ProcessHandle.current().pid());
            assertThat(jvm.call(() -> System.getProperty("who"))).isEqualTo("child");
            assertThatThrownBy(() -> jvm.call(() -> Integer.parseInt("x"))).hasMessageContaining("NumberFormat");
        }
        assertThat(ProcessHandle.of(pid)).isEmpty();
        assertThat(directory).doesNotExist();
    }

    @Test
    void callsToADeadJvmFail() {
        try (Hosts hosts = new Hosts(NetworkSpec.LOOPBACK)) {
            ChildJvm jvm = hosts.launchJvm(0, "child", List.of());

            assertThatThrownBy(() -> jvm.run(() -> Runtime.getRuntime().halt(1)))
                    .hasMessageContaining("has exited");
            assertThatThrownBy(() -> jvm.call(() -> 1)).hasMessageContaining("has exited");
        }
    }
}

package io.piececast.runtime.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.runtime.plugin.ManagerServices;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.PluginContext;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.UUID;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class ManagerMetricsTest {
    /** Reports 5 bytes through the registry, and 7 through its own counters. */
    private static final class CountingFactoryProvider implements FactoryProvider {
        private UUID managerId;

        @Override
        public String name() {
            return "counting";
        }

        @Override
        public BroadcastFactory create(PluginContext context) {
            managerId = context.managerId();
            ManagerServices.of(context).metrics().add(Counter.BYTES_SENT, 5);
            return (BroadcastFactory) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {BroadcastFactory.class},
                    (_, method, _) -> method.getName().equals("counters") ? Map.of(Counter.BYTES_SENT, 7L) : null);
        }
    }

    @Test
    void theCountersOfAnyFactoryAppearInTheManagerAndInJmxUntilClose() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        CountingFactoryProvider provider = new CountingFactoryProvider();
        ObjectName beanName;
        try (BroadcastManager manager = BroadcastManager.builder()
                .plugin(provider)
                .set("piececast.factory", provider.name())
                .open()) {
            beanName = new ObjectName("io.piececast:type=BroadcastManager,id=" + provider.managerId);

            assertThat(manager.counters()).hasSize(Counter.values().length).containsEntry(Counter.BYTES_SENT, 12L);
            assertThat(server.getAttribute(beanName, "BytesSent")).isEqualTo(12L);
        }
        assertThat(server.isRegistered(beanName)).isFalse();
    }
}

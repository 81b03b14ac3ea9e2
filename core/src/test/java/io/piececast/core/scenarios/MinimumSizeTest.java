package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastId;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.Lifetime;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.ValueCell;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MinimumSizeTest extends ScenarioSupport {
    private static final int VALUE_BYTES = 50_000;

    @ParameterizedTest
    @ValueSource(strings = {"torrent", "delegating"})
    void broadcastIfAtLeastKeepsOnlyValuesThatReachTheMinimum(String factoryName) {
        BroadcastManager origin = open(new DelegatingFactoryProvider(), "factory=" + factoryName, "block.size=1KiB");
        byte[] value = randomBytes(VALUE_BYTES);
        Broadcast<byte[]> reference = origin.broadcast(value);
        long size = reference.info().orElseThrow().size();
        reference.destroy(true);

        assertThat(origin.broadcastIfAtLeast(size + 1, value, Lifetime.UNTIL_DESTROYED, "test"))
                .isEmpty();
        assertThat(origin.broadcasts()).isEmpty();
        waitUntil(() -> assertThat(getStoredBytes(origin)).isZero());

        Broadcast<byte[]> handle = origin.broadcastIfAtLeast(size, value, Lifetime.UNTIL_DESTROYED, "test")
                .orElseThrow();
        assertIsRandom(handle.value(), VALUE_BYTES);
    }

    private static final class DelegatingFactoryProvider implements FactoryProvider {
        @Override
        public String name() {
            return "delegating";
        }

        @Override
        public BroadcastFactory create(PluginContext context) {
            return new DelegatingFactory(context.plugin(PluginKind.FACTORY, "torrent"));
        }
    }

    /** Inherits the default {@code publishIfAtLeast} and {@code findInfo}. */
    private record DelegatingFactory(BroadcastFactory delegate) implements BroadcastFactory {
        @Override
        public byte[] publish(BroadcastId id, Object value, String callSite) {
            return delegate.publish(id, value, callSite);
        }

        @Override
        public ValueCell open(Locator locator) {
            return delegate.open(locator);
        }

        @Override
        public boolean isValid(Locator locator) {
            return delegate.isValid(locator);
        }

        @Override
        public void unpersist(Locator locator, boolean blocking) {
            delegate.unpersist(locator, blocking);
        }

        @Override
        public void destroy(Locator locator, boolean blocking, String callSite) {
            delegate.destroy(locator, blocking, callSite);
        }

        @Override
        public List<BroadcastInfo> broadcasts() {
            return delegate.broadcasts();
        }

        @Override
        public void close() {}
    }
}

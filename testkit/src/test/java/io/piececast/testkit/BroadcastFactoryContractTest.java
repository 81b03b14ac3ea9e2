package io.piececast.testkit;

import static io.piececast.testkit.ContractResults.hasFlaw;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.SerializationException;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Serializer;
import io.piececast.spi.ValueCell;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suite on a correct factory, and shows that each flaw fails the test that should detect it. */
class BroadcastFactoryContractTest extends BroadcastFactoryContract {
    private final Map<Object, StoredValue> network = new ConcurrentHashMap<>();

    @ParameterizedTest
    @CsvSource({
        "serves the object itself, aLaterChangeToTheObjectDoesNotAffectTheSnapshot, the snapshot",
        "serves the object itself, keepsNoReferenceToTheObject, keeps a reference",
        "ignores the manager id, broadcastsWithTheSameNumberAreDistinct, two origins",
        "caches nothing, allThreadsAndHandlesShareOneInstance, count of instances",
        "ignores the loader, classesComeFromTheCallersLoader, the loader of",
        "ignores the loader, aMissingClassIsNamedAndAffectsNoOtherCaller, lacks the class",
        "throws its own types, aNonSerializableValueIsRejectedAndLeavesNoBroadcast, SerializationException",
        "ignores unpersist, afterUnpersistAReceiverFetchesAgain, after unpersist",
        "keeps copies after destroy, destroyInvalidatesEveryCopyAndRecordsItsCallSite, after destroy",
        "drops the call site, destroyInvalidatesEveryCopyAndRecordsItsCallSite, Cleanup.java",
        "outlives close, closingTheOriginEndsItsBroadcasts, origin has closed",
        "ends everything at close, closingAReceiverAffectsNoOtherReceiver, destroyed"
    })
    void eachFlawIsDetected(String flaw, String testName, String expectedMessage) {
        ContractResults.assertRejected(getClass(), flaw, testName, expectedMessage);
    }

    @Override
    protected FactoryProvider provider() {
        return new FlawedFactory();
    }

    private static final class StoredValue {
        final Map<List<Object>, CompletableFuture<Object>> copies = new ConcurrentHashMap<>();
        FlawedFactory origin;
        Object original;
        byte[] bytes;
        volatile String destroyedAt;
    }

    private final class FlawedFactory implements FactoryProvider, BroadcastFactory {
        private Serializer serializer;

        @Override
        public String name() {
            return "memory";
        }

        @Override
        public BroadcastFactory create(PluginContext context) {
            serializer = context.plugin(PluginKind.SERIALIZER);
            return this;
        }

        @Override
        public byte[] publish(BroadcastId id, Object value, String callSite) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try {
                serializer.write(value, bytes);
            } catch (IOException e) {
                throw hasFlaw("throws its own types")
                        ? new UncheckedIOException(e)
                        : new SerializationException(e.toString(), e);
            }
            StoredValue published = new StoredValue();
            published.origin = this;
            published.original = hasFlaw("serves the object itself") ? value : null;
            published.bytes = bytes.toByteArray();
            network.put(toKey(id), published);
            return new byte[0];
        }

        @Override
        public ValueCell open(Locator locator) {
            return loader -> {
                try {
                    StoredValue published =
                            hasFlaw("keeps copies after destroy") ? network.get(locator.id()) : getLiveValue(locator);
                    Object owner = hasFlaw("caches nothing") ? new Object() : this;
                    return published.copies.computeIfAbsent(
                            List.of(owner, loader), _ -> CompletableFuture.completedFuture(decode(published, loader)));
                } catch (BroadcastException e) {
                    return CompletableFuture.failedFuture(e);
                }
            };
        }

        @Override
        public boolean isValid(Locator locator) {
            return network.get(toKey(locator.id())).destroyedAt == null;
        }

        @Override
        public void unpersist(Locator locator, boolean blocking) {
            getLiveValue(locator).copies.keySet().removeIf(copy -> !hasFlaw("ignores unpersist"));
        }

        @Override
        public void destroy(Locator locator, boolean blocking, String callSite) {
            getLiveValue(locator).destroyedAt = hasFlaw("drops the call site") ? "unknown" : callSite;
        }

        @Override
        public void close() {
            for (StoredValue published : network.values()) {
                if (hasFlaw("ends everything at close") || (published.origin == this && !hasFlaw("outlives close"))) {
                    published.destroyedAt = "close";
                }
            }
        }

        private Object decode(StoredValue published, ClassLoader loader) {
            try {
                ClassLoader effectiveLoader =
                        hasFlaw("ignores the loader") ? getClass().getClassLoader() : loader;
                return published.original != null
                        ? published.original
                        : serializer.read(new ByteArrayInputStream(published.bytes), effectiveLoader, null);
            } catch (IOException | ClassNotFoundException e) {
                throw new SerializationException(e.toString(), e);
            }
        }

        private StoredValue getLiveValue(Locator locator) {
            StoredValue published = network.get(toKey(locator.id()));
            if (published.destroyedAt != null) {
                throw new BroadcastDestroyedException(locator.id().number(), published.destroyedAt);
            }
            return published;
        }

        private static Object toKey(BroadcastId id) {
            return hasFlaw("ignores the manager id") ? id.number() : id;
        }
    }
}

package io.piececast.runtime.manager;

import io.piececast.BroadcastId;
import io.piececast.spi.Locator;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The open managers of this JVM, among which a deserialized handle finds its own. Thread-safe. */
final class ManagerRegistry {
    private static final Map<UUID, DefaultBroadcastManager> OPEN_MANAGERS = new ConcurrentHashMap<>();
    private static @Nullable DefaultBroadcastManager defaultManager;

    private ManagerRegistry() {}

    static void register(UUID managerId, DefaultBroadcastManager manager) {
        OPEN_MANAGERS.put(managerId, manager);
    }

    static void unregister(UUID managerId) {
        OPEN_MANAGERS.remove(managerId);
    }

    static Collection<DefaultBroadcastManager> getOpenManagers() {
        return OPEN_MANAGERS.values();
    }

    /** Returns the origin of the broadcast if it is open in this JVM, and otherwise the default manager. */
    static DefaultBroadcastManager getManager(BroadcastId id) {
        DefaultBroadcastManager origin = OPEN_MANAGERS.get(id.manager());
        return origin != null ? origin : getDefaultManager();
    }

    /** As {@link #getManager}, but does not open the default manager. */
    static Optional<DefaultBroadcastManager> findManager(BroadcastId id) {
        return Optional.ofNullable(OPEN_MANAGERS.get(id.manager())).or(ManagerRegistry::findDefaultManager);
    }

    /** Returns the publisher of the feed if it is open in this JVM, and otherwise the default manager. */
    static DefaultBroadcastManager getFeedManager(Locator feed) {
        for (DefaultBroadcastManager manager : getOpenManagers()) {
            if (manager.findFeedEngine()
                    .filter(engine -> engine.publishes(feed))
                    .isPresent()) {
                return manager;
            }
        }
        return getDefaultManager();
    }

    static synchronized void setDefaultManager(DefaultBroadcastManager manager) {
        defaultManager = manager;
    }

    static synchronized DefaultBroadcastManager getDefaultManager() {
        if (defaultManager == null || defaultManager.isClosed()) {
            // The default manager outlives every job, so it takes nothing from a job's class loader.
            defaultManager = new ManagerBuilder()
                    .classLoader(ManagerRegistry.class.getClassLoader())
                    .open();
        }
        return defaultManager;
    }

    private static synchronized Optional<DefaultBroadcastManager> findDefaultManager() {
        return Optional.ofNullable(defaultManager).filter(manager -> !manager.isClosed());
    }
}

package io.piececast;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a broadcast uniquely, across all managers and restarts.
 *
 * @param manager random, and new each time a manager is opened
 * @param number counts from 0 in each manager
 */
public record BroadcastId(UUID manager, long number) {
    // Explicit, since the generated equals and hashCode are slow to link in a new JVM.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BroadcastId that && number == that.number && manager.equals(that.manager);
    }

    @Override
    public int hashCode() {
        return 31 * manager.hashCode() + Long.hashCode(number);
    }

    @Override
    public String toString() {
        return number + "@" + manager.toString().substring(0, 8);
    }
}

package io.piececast.transport.aeron;

import io.aeron.Aeron;
import java.io.IOException;
import java.time.Duration;

/** A media driver, as its one client in this transport sees it. Guarded by that {@link AeronClient}. */
interface MediaDriverAdapter extends AutoCloseable {
    /** Points a client at this driver. */
    void configure(Aeron.Context client);

    /** Returns the {@code mtu} of a publication: the most that the driver takes from it in one step. */
    int batchSize(int datagramSize);

    /** Returns how long an address may stay bound after its subscription was closed. */
    Duration releaseDelay();

    /** Sleeps until there may be work. Called without the client's lock. */
    void await() throws IOException;

    /** Runs one duty cycle, and returns a positive number if there may be more work. */
    default int doWork() {
        return 0;
    }

    default boolean isRunning() {
        return true;
    }

    /** Returns whether the publication with this tag has received an ICMP port-unreachable error. */
    default boolean isRefused(long tag) {
        return false;
    }

    /** Returns the exception for a peer that has never responded. */
    IOException newNoResponseException(String message);

    /** The client has mapped the driver's control file. */
    default void onConnected() {}

    /** The client has mapped the log of this publication or image. */
    default void onMapped(long registrationId) {}

    @Override
    default void close() {}
}

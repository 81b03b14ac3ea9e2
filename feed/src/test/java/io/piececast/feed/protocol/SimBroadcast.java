package io.piececast.feed.protocol;

import static org.assertj.core.api.Assertions.assertThat;

/** A whole value or a change. A value is one number, and a change applied to the wrong value gives a wrong number. */
final class SimBroadcast implements FeedBroadcast {
    private final String token;
    private final SimPublisher publisher;
    private final long payload;
    private int servingCount;
    private boolean isLost;

    SimBroadcast(String token, SimPublisher publisher, long payload) {
        this.token = token;
        this.publisher = publisher;
        this.payload = payload;
    }

    static long applyChange(long value, long change) {
        return 1_000_003 * value + change;
    }

    long getPayload() {
        return payload;
    }

    SimPublisher getPublisher() {
        return publisher;
    }

    /** Its publisher has crashed. */
    void markLost() {
        isLost = true;
    }

    boolean isServed() {
        return servingCount > 0 && !isLost;
    }

    @Override
    public String getToken() {
        return token;
    }

    /** A few changes exceed the size at which a chain is rebased. */
    @Override
    public long getSizeBytes() {
        return 300 << 10;
    }

    @Override
    public void startServing() {
        servingCount++;
    }

    @Override
    public void stopServing() {
        assertThat(--servingCount).as("servingCount of %s", token).isNotNegative();
    }
}

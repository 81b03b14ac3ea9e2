package io.piececast.core.swarm.policy;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.core.chunk.PieceLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PushSchedulerTest {
    private static final int PIECE_COUNT = 400;

    private record Push(String receiver, int index, boolean isRetry) {}

    private final List<Push> pushes = new ArrayList<>();
    private long now;
    private int allPushedCount;
    private final PushScheduler<String> scheduler = new PushScheduler<>(
            new PieceLayout(1024, 1024L * PIECE_COUNT, 1024L * PIECE_COUNT), () -> now, new PushScheduler.Listener<>() {
                @Override
                public void push(String receiver, int index, boolean isRetry) {
                    pushes.add(new Push(receiver, index, isRetry));
                }

                @Override
                public void onAllPushed(long ackedBytes, long elapsedNanos) {
                    allPushedCount++;
                }
            });

    @Test
    void eachPieceIsPushedOnceInOrderAndReceiversGetSimilarShares() {
        List.of("a", "b").forEach(scheduler::addReceiver);
        ackPushes(Map.of("a", 1000, "b", 1000));
        assertThat(pushes)
                .extracting(Push::index)
                .isEqualTo(IntStream.range(0, PIECE_COUNT).boxed().toList());
        assertThat(countPushes("a")).isBetween(160L, 240L);
        assertThat(allPushedCount).isOne();
    }

    @Test
    void aSlowReceiverGetsFewerPieces() {
        List.of("fast", "slow").forEach(scheduler::addReceiver);
        ackPushes(Map.of("fast", 1000, "slow", 100));
        assertThat(countPushes("slow")).isBetween(1L, countPushes("fast") / 3);
    }

    @Test
    void piecesThatTimeOutGoToAnotherReceiver() {
        List.of("silent", "live").forEach(scheduler::addReceiver);
        ackPushes(Map.of("live", 1000));
        assertThat(countPushes("silent")).isEqualTo(2);
        assertThat(pushes)
                .filteredOn(Push::isRetry)
                .containsExactly(new Push("live", 0, true), new Push("live", 1, true));
    }

    @Test
    void aPauseOfTheOriginIsNoTimeout() {
        scheduler.addReceiver("a");
        now += 10 * SECOND;
        assertThat(scheduler.checkTimeouts(10 * SECOND)).isTrue();
        now += 2 * SECOND;
        assertThat(scheduler.checkTimeouts(0)).isFalse();
    }

    @Test
    void theUnacknowledgedPiecesOfARemovedReceiverArePushedAgain() {
        scheduler.addReceiver("a");
        scheduler.removeReceiver("a", true);
        scheduler.addReceiver("b");
        assertThat(pushes).endsWith(new Push("b", 0, true), new Push("b", 1, true));
    }

    @Test
    void requestsAreAdmittedOnceASecondForEachPieceAndWithinABurst() {
        assertThat(scheduler.tryAdmitRequest(0)).isTrue();
        assertThat(scheduler.tryAdmitRequest(0)).isFalse();
        now += 2 * SECOND;
        assertThat(IntStream.range(0, 20).filter(scheduler::tryAdmitRequest)).containsExactly(0, 1, 2, 3, 4, 5, 6);
    }

    /** Acknowledges one push each millisecond, for the receivers that have a rate. */
    private void ackPushes(Map<String, Integer> kibPerSecond) {
        for (int position = 0; position < pushes.size(); position++) {
            Push push = pushes.get(position);
            now += MILLISECOND;
            if (kibPerSecond.containsKey(push.receiver())) {
                scheduler.onAck(push.receiver(), push.index(), kibPerSecond.get(push.receiver()));
            }
            scheduler.checkTimeouts(0);
        }
    }

    private long countPushes(String receiver) {
        return pushes.stream().filter(push -> push.receiver().equals(receiver)).count();
    }
}

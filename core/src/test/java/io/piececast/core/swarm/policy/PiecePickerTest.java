package io.piececast.core.swarm.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PiecePickerTest {
    private static final int PIECE_COUNT = 4096;

    private final PiecePicker picker = new PiecePicker(PIECE_COUNT, new SplittableRandom(1));
    private final PeerState peer = new PeerState(1024);

    @Test
    void everyOfferedPieceIsPickedExactlyOnce() {
        IntStream.range(0, PIECE_COUNT / 2).forEach(half -> picker.setOffered(peer, 2 * half, true));
        List<Integer> picked = new ArrayList<>();
        for (int index; (index = picker.pick(peer.offered)) >= 0; ) {
            picker.assign(index, peer);
            picked.add(index);
        }
        assertThat(picked.stream().sorted())
                .isEqualTo(peer.offered.stream().boxed().toList());
        assertThat(picked).isNotEqualTo(picked.stream().sorted().toList());
    }

    @Test
    void theRarerOfTwoAdjacentPiecesIsPicked() {
        offer(peer, 10, 11);
        offer(new PeerState(1024), 10);
        assertThat(IntStream.generate(() -> picker.pick(peer.offered))
                        .limit(100)
                        .distinct())
                .containsExactly(11);
    }

    @Test
    void aCommonPieceIsPickedBeforeARareOneFarAhead() {
        offer(peer, 0, 2000);
        for (int count = 0; count < 7; count++) {
            offer(new PeerState(1024), 0);
        }
        assertThat(picker.pick(peer.offered)).isZero();
    }

    @Test
    void onlyTheAssigneeCanReleaseAPiece() {
        offer(peer, 5);
        picker.assign(5, peer);
        assertThat(picker.unassign(5, new PeerState(1024))).isFalse();
        assertThat(picker.pick(peer.offered)).isEqualTo(-1);
        assertThat(picker.unassign(5, peer)).isTrue();
        assertThat(picker.pick(peer.offered)).isEqualTo(5);
    }

    @Test
    void aLostPieceIsMissingAndPickedAgain() {
        IntStream.range(0, PIECE_COUNT).forEach(picker::markPresent);
        assertThat(picker.isComplete()).isTrue();
        offer(peer, 7, 8);
        picker.markMissing(7);
        assertThat(picker.isComplete()).isFalse();
        assertThat(picker.firstMissingIndex()).isEqualTo(7);
        assertThat(picker.pick(peer.offered)).isEqualTo(7);
    }

    private void offer(PeerState source, int... indexes) {
        for (int index : indexes) {
            picker.setOffered(source, index, true);
        }
    }
}

package io.piececast.core.simulation;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.runtime.simulation.MutatingClassLoader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plants a bug in the production classes as they are loaded, and expects some seed to find it. */
class PlantedBugTest {
    private static final int SEEDS = 500;

    @ParameterizedTest(name = "{1}: {2} becomes {3}")
    @CsvSource({
        "false, spi.support.ByteArrayPool, pollFirst, peekFirst, wrong bytes",
        "false, core.chunk.EvictingStorage$Group, remove, nothing, leaked|outlived",
        "false, core.swarm.policy.PiecePicker, markMissing, nothing, without a cause|never ended",
        "false, runtime.net.Reconnector, scheduleRetry, nothing, without a cause|outlived|leaked",
        "false, core.swarm.protocol.ReleaseRounds, expire, nothing, waited too long",
        "true, core.content.StoredPieces, dropAll, nothing, leaked|outlived",
        "true, core.swarm.protocol.ReplicaStorage, onPieceLost, nothing, without a cause|never ended",
    })
    void isCaught(boolean isDurable, String type, String call, String replacement, String violation) throws Exception {
        Method runSeed = new MutatingClassLoader(
                        "io.piececast." + type, call, replacement, "io.piececast.core.", "io.piececast.runtime.")
                .loadClass(Simulation.class.getName())
                .getMethod("runSeed", long.class);
        assertThatThrownBy(() -> {
                    for (long seed = 0; seed < SEEDS; seed++) {
                        if (FaultRun.isDurable(seed) == isDurable) {
                            runSeed.invoke(null, seed);
                        }
                    }
                })
                .isInstanceOf(InvocationTargetException.class)
                .cause()
                .hasMessageFindingMatch(violation);
    }
}

package io.piececast.tasks;

import io.piececast.BroadcastManager;
import java.util.List;

/** The contract holds on an engine that runs every task twice and delivers the outcomes backwards. */
class DuplicatingEngineTest extends ClusterContract {
    private final BroadcastManager manager = BroadcastManager.open();

    @Override
    protected Cluster newCluster(Limits limits) {
        Engine engine = new Engine() {
            @Override
            public void run(byte[] plan, List<byte[]> inputs, Outcomes outcomes) {
                for (int run = 2 * inputs.size() - 1; run >= 0; run--) {
                    int task = run % inputs.size();
                    outcomes.accept(task, TaskRunner.run(plan, inputs.get(task), "this JVM"));
                }
            }

            @Override
            public BroadcastManager broadcasts() {
                return manager;
            }

            @Override
            public ClassLoader classLoader() {
                return getClass().getClassLoader();
            }

            @Override
            public void close() {
                manager.close();
            }
        };
        return Cluster.on(engine, limits);
    }
}

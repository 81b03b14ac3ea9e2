package io.piececast.examples;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import java.io.IOException;
import java.util.Arrays;

/** Sends a linear model's weights to workers in each round. A primitive array is sent without a serializer. */
public final class ModelWeights {
    private ModelWeights() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        float[] weights = new float[4 << 20];
        try (BroadcastManager manager = BroadcastManager.open()) {
            for (int round = 1; round <= 2; round++) {
                // A broadcast is a snapshot, so the array can be updated in place.
                Arrays.fill(weights, 0.25f * round);
                Broadcast<float[]> model = manager.broadcast(weights);
                Workers.run(Worker.class, model.token(), "1", "2");
                model.destroy(true);
            }
        }
    }

    /** Scores one input, all of whose features have the given value. */
    public static final class Worker {
        private Worker() {}

        public static void main(String[] args) throws IOException {
            try (BroadcastManager manager = BroadcastManager.open()) {
                Broadcast<float[]> model = manager.resolve(Workers.readToken());
                double feature = Double.parseDouble(args[0]);
                double score = 0;
                for (float weight : model.value()) {
                    score += weight * feature;
                }
                System.out.println("Model " + model.id() + " scores input " + args[0] + " as " + score);
            }
        }
    }
}

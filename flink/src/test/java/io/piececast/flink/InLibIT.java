package io.piececast.flink;

import static io.piececast.flink.cluster.FlinkCluster.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.flink.cluster.FlinkCluster.Placement;
import io.piececast.flink.jobs.Journal;
import io.piececast.flink.jobs.ProbeJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.junit.jupiter.api.Test;

/** Piececast is in Flink's lib directory, so its classes outlive the jobs and serve several at once. */
class InLibIT extends FlinkClusterContract {
    InLibIT() {
        super(Placement.LIB, 1);
    }

    @Test
    void cancellingOneJobDoesNotAffectAnother() throws Exception {
        Path file =
                Files.writeString(directory.resolve("token"), publisher.feed().token() + "\n");
        Map<String, String> settings = Map.of("piececast.flink.token-file.rules", file.toString());
        publisher.publish("first");
        JobID cancelledJob = cluster.submit(ProbeJob.create(Journal.in(directory), 1, settings));
        cluster.submit(ProbeJob.create(journal, 1, settings));
        awaitReads("first", 1);
        awaitWithTimeout().until(() -> publisher.feed().followers().size() == 2);

        cluster.cancel(cancelledJob);
        awaitWithTimeout().until(() -> publisher.feed().followers().size() == 1);
        publisher.publish("second");
        awaitReads("second", 1);
    }

    @Test
    void aRestartedTaskMovesToTheFeedThatItsTokenFileNowNames() throws Exception {
        Path file =
                Files.writeString(directory.resolve("token"), publisher.feed().token());
        publisher.publish("old");
        submit(Map.of(
                "piececast.flink.token.rules", "",
                "piececast.flink.token-file.rules", file.toString(),
                "restart-strategy.type", "fixed-delay"));
        awaitEverySubtask("old");

        try (RestartablePublisher next = new RestartablePublisher()) {
            next.publish("new");
            Files.writeString(file, next.feed().token());
            ProbeJob.crash(journal);
            awaitEverySubtask("new");
            awaitWithTimeout().until(() -> publisher.feed().followers().isEmpty());
            awaitWithTimeout().until(() -> journal.entries("closed", "old").size() == 1);
        }
    }

    @Test
    void openTimeoutFailsTheJobWithoutRevealingTheToken() throws Exception {
        String token = publisher.feed().token();
        publisher.close();
        JobID job = submit(Map.of("piececast.flink.token.rules", token, "piececast.flink.open.timeout", "1 s"));

        awaitWithTimeout().until(() -> cluster.getJobStatus(job).equals("FAILED"));
        assertThat(collectLogsAndRestOutput(job))
                .contains("The side input 'rules' got no version", "piececast.flink.open.timeout")
                .doesNotContain(token);
        assertThat(journal.entries("emitted")).isEmpty();
        assertJobResourcesReleased(cluster.taskManagers().get(0));
    }

    @Test
    void aJobCanBeCancelledWhileItWaitsForItsFirstVersion() {
        JobID job = submit(Map.of());
        awaitWithTimeout().until(() -> publisher.feed().followers().size() == 1);

        cluster.cancel(job);
        assertThat(cluster.getJobStatus(job)).isEqualTo("CANCELED");
        assertJobResourcesReleased(cluster.taskManagers().get(0));
    }
}

package io.piececast.spark;

import static io.piececast.tasks.ClusterContract.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Lifetime;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

/** The tab in Spark's UI, as the driver serves it. */
class UiCases {
    private static final Pattern CELL = Pattern.compile("<td[^>]*>(.*?)</td>");
    private static final String TIMES = "[\\d.]+ \\w+ / [\\d.]+ \\w+";

    private final SparkSetup setup = SparkSetup.DEFAULT;
    private final JavaSparkContext context = setup.context();

    private String loadPage() throws IOException {
        try (InputStream in = URI.create(context.sc().uiWebUrl().get() + "/piececast/")
                .toURL()
                .openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private List<String> findRow(String name) throws IOException {
        return Pattern.compile("<tr>")
                .splitAsStream(loadPage())
                .map(row ->
                        CELL.matcher(row).results().map(cell -> cell.group(1)).toList())
                .filter(cells -> cells.contains(name))
                .findAny()
                .orElse(List.of());
    }

    @Test
    void listsABroadcastWithItsTransfersUntilItIsDestroyed() throws Exception {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(3 << 20));
        String name = "Spark's broadcast " + broadcast.id();
        setup.queryExecutors(() -> broadcast.value().length);

        waitUntil(
                () -> findRow(name).get(5).equals("2") && !findRow(name).get(10).isEmpty());

        List<String> cells = findRow(name);
        assertThat(cells.get(1)).matches("byte\\[] at UiCases.java:\\d+");
        assertThat(cells.subList(2, 5)).containsExactly("3.0 MiB", "3.0 MiB", "2");
        assertThat(cells.get(6)).as("bytes from the driver").endsWith("MiB");
        assertThat(cells.subList(9, 11)).allMatch(cell -> cell.matches(TIMES));
        broadcast.destroy(true);
        assertThat(findRow(name)).isEmpty();
    }

    @Test
    void namesStayText() throws Exception {
        String markup = "<img src=x onerror=alert(1)>&amp;";
        context.addFile(
                SampleFiles.createFile(markup, SampleFiles.LARGE_BYTES).toUri().toString());
        Broadcast<String> plain =
                BroadcastManager.getDefault().broadcast("", Lifetime.UNTIL_DESTROYED, "</td><script>");
        assertThat(setup.collectAnswers(() -> SampleFiles.isAddedFileIntact(markup)))
                .containsOnly(true);

        assertThat(loadPage())
                .contains("Spark's file &lt;img src=x onerror=alert(1)&gt;&amp;amp;", "&lt;/td&gt;&lt;script&gt;")
                .doesNotContain("<img src=x", "</td><script>");
        plain.destroy();
    }
}

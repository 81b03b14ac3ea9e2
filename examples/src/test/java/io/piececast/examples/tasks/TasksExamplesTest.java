package io.piececast.examples.tasks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Runs each example's main method, and reads what it prints. */
class TasksExamplesTest {
    private static List<String> captureOutput(Consumer<String[]> main) {
        PrintStream original = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, UTF_8));
        try {
            main.accept(new String[0]);
        } finally {
            System.setOut(original);
        }
        return output.toString(UTF_8).lines().toList();
    }

    @Test
    void theCounterStaysZeroAndTheAccumulatorGivesSix() {
        assertThat(captureOutput(CapturedCounter::main)).containsExactly("captured counter: 0", "accumulator: 6");
    }

    @Test
    void theFilterKeepsWhatIsInTheBroadcastList() {
        assertThat(captureOutput(BroadcastFilter::main)).contains("capitals visited: [Oslo, Lima]");
    }

    @Test
    void theFailingClosureIsExplainedAndTheFixedOneRuns() {
        assertThat(String.join("\n", captureOutput(FailingClosure::main)))
                .containsSubsequence(
                        "Task not serializable",
                        "FailingClosure.greetWithField(FailingClosure.java:",
                        "captured this",
                        "Copy the field to a local variable",
                        "[Hello, Lima, Hello, Oslo]");
    }
}

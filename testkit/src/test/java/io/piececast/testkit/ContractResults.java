package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** Runs one test of a suite through JUnit, as a plugin's author would, while its plugin has a flaw. */
final class ContractResults {
    private static volatile String activeFlaw = "";

    private ContractResults() {}

    /** Returns whether the plugin under test should now have this flaw. */
    static boolean hasFlaw(String flaw) {
        return activeFlaw.equals(flaw);
    }

    static void assertRejected(Class<?> suite, String flaw, String testName, String expectedMessage) {
        var method = Stream.of(suite.getMethods())
                .filter(candidate -> candidate.getName().equals(testName))
                .findAny()
                .orElseThrow();
        activeFlaw = flaw;
        try {
            Events events = EngineTestKit.engine("junit-jupiter")
                    .selectors(DiscoverySelectors.selectMethod(suite, method))
                    .execute()
                    .testEvents();
            assertThat(events.failed().stream())
                    .map(event -> event.getRequiredPayload(TestExecutionResult.class)
                            .getThrowable()
                            .orElseThrow())
                    .isNotEmpty()
                    .allSatisfy(failure -> assertThat(failure)
                            .isInstanceOf(AssertionError.class)
                            .hasMessageContaining(expectedMessage));
        } finally {
            activeFlaw = "";
        }
    }
}

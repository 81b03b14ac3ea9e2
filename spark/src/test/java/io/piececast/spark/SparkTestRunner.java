package io.piececast.spark;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Properties;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The main class of a submitted application: runs classes of cases in the driver, and writes their results to a file. */
public final class SparkTestRunner {
    static final String RESULTS = "results.properties";

    private SparkTestRunner() {}

    public static void main(String[] classes) throws IOException {
        Properties failures = new Properties();
        for (String name : classes) {
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(DiscoverySelectors.selectClass(name))
                                    .configurationParameter("junit.jupiter.execution.timeout.default", "180s")
                                    .build(),
                            createRecorder(name.substring(name.lastIndexOf('.') + 1), failures));
        }
        SparkSetup.stopRunning();
        try (OutputStream out = Files.newOutputStream(Path.of(RESULTS))) {
            failures.store(out, null);
        }
        System.exit(0);
    }

    private static TestExecutionListener createRecorder(String type, Properties failures) {
        return new TestExecutionListener() {
            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (test.isTest() || result.getThrowable().isPresent()) {
                    String name = type + "." + test.getDisplayName();
                    failures.setProperty(
                            name,
                            result.getThrowable()
                                    .map(Throwables::getStackTraceAsString)
                                    .orElse(""));
                    System.err.println(Instant.now() + " " + name + ": " + result);
                }
            }
        };
    }
}

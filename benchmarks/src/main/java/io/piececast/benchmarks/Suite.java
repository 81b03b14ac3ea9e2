package io.piececast.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A group of cases. List an implementation in {@code META-INF/services} to add it to the benchmark. */
public interface Suite {
    /** Returns each case's name and what it measures, in the order in which they run. */
    Map<String, String> describeCases();

    /** Returns the contenders that this suite has in addition to {@link SystemUnderTest#STANDARD}. */
    default List<SystemUnderTest> getContenders() {
        return List.of();
    }

    /** Runs the selected cases, of which there is at least one, and adds their samples and targets to the report. */
    void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report);
}

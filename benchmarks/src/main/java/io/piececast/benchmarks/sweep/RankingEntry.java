package io.piececast.benchmarks.sweep;

import java.util.List;

/**
 * A row of the ranking, from a case of any suite.
 *
 * @param baselines the contenders whose times are shown beside it
 * @param matchingBaselines those of them that it is ranked against
 */
record RankingEntry(String name, String contender, List<String> baselines, List<String> matchingBaselines) {
    RankingEntry(String name, String contender, String... baselines) {
        this(name, contender, List.of(baselines), List.of(baselines));
    }
}

package io.piececast.runtime.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** The Levenshtein distance, for suggestions in error messages. */
public final class EditDistance {
    private static final int MAX_LENGTH = 200;

    private EditDistance() {}

    /** Returns the first candidate with the minimum distance from {@code word}. */
    public static Optional<String> findClosest(String word, Collection<String> candidates) {
        return candidates.stream().min(Comparator.comparingInt(candidate -> computeDistance(word, candidate)));
    }

    /** Returns how many insertions, deletions and replacements turn one word into the other. */
    public static int computeDistance(String word, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 0; i < Math.min(word.length(), MAX_LENGTH); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (word.charAt(i) == other.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[other.length()];
    }
}

package io.piececast.benchmarks;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The named metrics of one repeat, in the order in which they were added. */
public final class Sample {
    /** The metric that the table of times shows. */
    public static final String SECONDS = "total_s";

    private final Map<String, Double> metrics = new LinkedHashMap<>();

    /** Adds or replaces a metric, and returns this sample. */
    public Sample with(String name, double value) {
        metrics.put(name, value);
        return this;
    }

    /** Returns a metric, or NaN if it was not taken. */
    public double get(String name) {
        return metrics.getOrDefault(name, Double.NaN);
    }

    /** Reads what {@link #toString} wrote. */
    public static Sample parse(String text) {
        Sample sample = new Sample();
        Pattern.compile("([^ =][^=]*)=(\\S+)")
                .matcher(text)
                .results()
                .forEach(metric -> sample.with(metric.group(1), Double.parseDouble(metric.group(2))));
        return sample;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ");
        metrics.forEach((name, value) -> text.add(name + "=" + format(value)));
        return text.toString();
    }

    /** Three decimals at most, and at least three significant digits. */
    public static String format(double value) {
        if (!Double.isFinite(value)) {
            return String.valueOf(value);
        }
        int digits = Math.abs(value) < 1 ? 3 : Math.max(4, (int) Math.log10(Math.abs(value)) + 1);
        return new BigDecimal(value, new java.math.MathContext(digits))
                .stripTrailingZeros()
                .toPlainString();
    }
}

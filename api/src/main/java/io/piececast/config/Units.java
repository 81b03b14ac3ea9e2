package io.piececast.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses and formats sizes and durations. All sizes are binary, as in Spark: {@code 4m}, {@code 4MB} and {@code 4 MiB}.
 */
public final class Units {
    private static final Pattern AMOUNT_PATTERN = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\h*(\\p{Alpha}*)");
    private static final String SIZE_PREFIXES = "kmgt";

    private Units() {}

    /**
     * Returns the size in {@code text}, in bytes. A bare number is bytes.
     *
     * @throws IllegalArgumentException if it is not a size
     */
    public static long parseSize(String text) {
        return parseAmount(text, "a size such as 512KiB or 4MiB", unit -> {
            if (unit.matches("b?|bytes?")) {
                return 1;
            }
            return unit.matches("[kmgt](i?b?)") ? 1L << (10 * (SIZE_PREFIXES.indexOf(unit.charAt(0)) + 1)) : 0;
        });
    }

    /**
     * Returns the duration in {@code text}. A unit is required.
     *
     * @throws IllegalArgumentException if it is not a duration
     */
    public static Duration parseDuration(String text) {
        return Duration.ofMillis(
                parseAmount(text, "a time with its unit, such as 500ms, 30s or 10min", unit -> switch (unit) {
                    case "ms", "millis", "millisecond", "milliseconds" -> 1;
                    case "s", "sec", "secs", "second", "seconds" -> 1000;
                    case "m", "min", "mins", "minute", "minutes" -> 60_000;
                    case "h", "hour", "hours" -> 3_600_000;
                    case "d", "day", "days" -> 86_400_000;
                    default -> 0;
                }));
    }

    /** Formats a size for display, such as {@code 1.5MiB}, rounded to one decimal. */
    public static String formatSize(long bytes) {
        int power = Math.min(SIZE_PREFIXES.length(), (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        String unit = power == 0 ? "B" : Character.toUpperCase(SIZE_PREFIXES.charAt(power - 1)) + "iB";
        long tenths = Math.round(bytes * 10.0 / (1L << (10 * power)));
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + unit;
    }

    /** Formats a duration in the largest unit that gives an integer, such as {@code 30s}. */
    public static String formatDuration(Duration duration) {
        long millis = duration.toMillis();
        if (millis == 0 || millis % 1000 != 0) {
            return millis + "ms";
        }
        if (millis % 60_000 != 0) {
            return duration.toSeconds() + "s";
        }
        if (millis % 3_600_000 != 0) {
            return duration.toMinutes() + "min";
        }
        return millis % 86_400_000 != 0 ? duration.toHours() + "h" : duration.toDays() + "d";
    }

    private static long parseAmount(String text, String expectedSyntax, ToLongFunction<String> scaleOfUnit) {
        Matcher amount = AMOUNT_PATTERN.matcher(text);
        long scale = amount.matches() ? scaleOfUnit.applyAsLong(amount.group(2).toLowerCase(Locale.ROOT)) : 0;
        if (scale == 0) {
            throw new IllegalArgumentException("expected " + expectedSyntax);
        }
        if (amount.group(1).matches("[1-9]\\d{0,2}\\.\\d{3}")) {
            throw new IllegalArgumentException(
                    "the dot could mark decimals or thousands; write " + expectedSyntax + ", without it");
        }
        BigDecimal value = new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(scale));
        if (value.toBigInteger().bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException("too large; expected " + expectedSyntax);
        }
        return value.longValue();
    }
}

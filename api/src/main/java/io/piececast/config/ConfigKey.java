package io.piececast.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One setting: its name, type, range, default and description. Immutable; each refining method returns a new key.
 * Declare it once, as a constant, and list it in the provider's {@code keys()}.
 *
 * @param <T> the type of its value
 */
public final class ConfigKey<T> {
    private static final Pattern NAME_PATTERN = Pattern.compile("piececast(\\.[a-z0-9][a-z0-9-]*)+");

    private static final String SECRET_TYPE = "secret";

    private record ValueType<T>(String name, String range, Function<String, T> parser, Function<T, String> formatter) {}

    private final String name;
    private final ValueType<T> type;
    private final @Nullable T defaultValue;
    private final String defaultText;
    private final String doc;

    private ConfigKey(String name, ValueType<T> type, @Nullable T defaultValue, String defaultText, String doc) {
        this.name = name;
        this.type = type;
        this.defaultValue = defaultValue;
        this.defaultText = defaultText;
        this.doc = doc;
    }

    /**
     * Returns a key of a type of your own.
     *
     * @param name lower case, starting with {@code piececast.}
     * @param parser throws {@link IllegalArgumentException} with the expected syntax
     */
    public static <T> ConfigKey<T> of(String name, String type, Function<String, T> parser) {
        return of(name, new ValueType<>(type, "", parser, String::valueOf));
    }

    private static <T> ConfigKey<T> of(String name, ValueType<T> type) {
        if (!NAME_PATTERN.matcher(name).matches()) {
            throw new IllegalArgumentException("name '" + name + "' must be lower case and start with 'piececast.'");
        }
        return new ConfigKey<>(name, type, null, "none", "");
    }

    /** Returns a key for any text. */
    public static ConfigKey<String> ofString(String name) {
        return of(name, "text", ConfigKey::checkLiteralText);
    }

    /**
     * Returns a key for a secret. Neither an error nor {@link Config#text} shows its value. A placeholder, such as
     * {@code ${NAME}} or {@code <secret>}, is rejected, since anyone who reads the template would know the secret.
     */
    public static ConfigKey<String> ofSecret(String name) {
        return of(name, new ValueType<>(SECRET_TYPE, "", ConfigKey::parseSecret, _ -> "(secret)"));
    }

    /** Returns a key for a name, which is converted to lower case. */
    public static ConfigKey<String> ofName(String name) {
        return of(name, "name", text -> checkLiteralText(text).toLowerCase(Locale.ROOT));
    }

    /** Returns a key for a file or directory. A leading {@code ~/} is the user's home. */
    public static ConfigKey<Path> ofPath(String name) {
        return of(name, "path", text -> {
            try {
                return text.startsWith("~/")
                        ? Path.of(
                                System.getProperty("user.home"),
                                checkLiteralText(text).substring(2))
                        : Path.of(checkLiteralText(text));
            } catch (InvalidPathException e) {
                throw new IllegalArgumentException(
                        "not a path here (" + e.getReason()
                                + "). If it has letters outside ASCII, run the JVM with LC_ALL=C.UTF-8",
                        e);
            }
        });
    }

    /** Returns a key for {@code true} or {@code false}, also spelt yes, no, on and off. */
    public static ConfigKey<Boolean> ofBoolean(String name) {
        return of(name, "boolean", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("expected true or false");
        });
    }

    /** Returns a key for an integer from {@code min} to {@code max}. */
    public static ConfigKey<Integer> ofInt(String name, int min, int max) {
        return ofRange(name, "integer", min, max, ConfigKey::parseInt, String::valueOf);
    }

    /** Returns a key for a number of bytes from {@code min} to {@code max}, written as {@link Units} describes. */
    public static ConfigKey<Long> ofSize(String name, long min, long max) {
        return ofRange(name, "size", min, max, Units::parseSize, Units::formatSize);
    }

    /** Returns a key for a duration from {@code min} to {@code max}. */
    public static ConfigKey<Duration> ofDuration(String name, Duration min, Duration max) {
        return ofRange(name, "time", min, max, Units::parseDuration, Units::formatDuration);
    }

    /** Returns this key with a default. */
    public ConfigKey<T> defaultValue(T value) {
        return new ConfigKey<>(name, type, value, format(value), doc);
    }

    /**
     * Returns this key with a default that its reader computes, as {@code description} says. Read it with
     * {@link Config#find}. Users may also write {@code auto}.
     */
    public ConfigKey<T> defaultDescribedAs(String description) {
        return new ConfigKey<>(name, type, null, description, doc);
    }

    /** Returns this key with a description for the reference page. */
    public ConfigKey<T> doc(String description) {
        return new ConfigKey<>(name, type, defaultValue, defaultText, description);
    }

    /** Returns the description. */
    public String doc() {
        return doc;
    }

    /** Returns the full name. */
    public String name() {
        return name;
    }

    /** Returns the name of the environment variable that sets this key. */
    public String variable() {
        return name.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
    }

    /** Returns the type's name, such as {@code size}. */
    public String type() {
        return type.name();
    }

    /** Returns the range as text, or an empty string if there is none. */
    public String range() {
        return type.range();
    }

    /** Returns the default as text. */
    public String defaultText() {
        return defaultText;
    }

    /** Returns the default, if it is a constant. */
    public Optional<T> getDefaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    /** Returns whether the value must never be displayed. */
    public boolean isSecret() {
        return type.name().equals(SECRET_TYPE);
    }

    /**
     * Converts a setting's text to its value.
     *
     * @throws IllegalArgumentException with the expected syntax or range
     */
    public T parse(String text) {
        try {
            return type.parser().apply(text);
        } catch (IllegalArgumentException e) {
            // Quotes, a variable or a comment explain the failure better than the expected syntax does.
            checkLiteralText(text);
            throw e;
        }
    }

    /** Formats a value for display. A secret is masked. */
    public String format(T value) {
        return type.formatter().apply(value);
    }

    /**
     * A key equals those that {@link #defaultValue}, {@link #defaultDescribedAs} and {@link #doc(String)} derive from
     * it.
     */
    @Override
    @SuppressWarnings("ReferenceEquality") // Each call of a factory method creates its own ValueType.
    public boolean equals(@Nullable Object other) {
        return other instanceof ConfigKey<?> that && type == that.type;
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }

    private static <T extends Comparable<T>> ConfigKey<T> ofRange(
            String name, String type, T min, T max, Function<String, T> parser, Function<T, String> formatter) {
        String range = formatter.apply(min) + (max.equals(Long.MAX_VALUE) ? " or more" : " to " + formatter.apply(max));
        Function<String, T> rangeCheckingParser = text -> {
            T value = parser.apply(text);
            if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
                throw new IllegalArgumentException("expected " + range);
            }
            return value;
        };
        return of(name, new ValueType<>(type, range, rangeCheckingParser, formatter));
    }

    private static int parseInt(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("expected an integer", e);
        }
    }

    private static String parseSecret(String text) {
        // The placeholders of documentation, shells, Windows, Maven, Kubernetes and template engines.
        if (text.matches("<.*>|`.*`|\\$[A-Za-z_]\\w*|%\\w+%|@[\\w.-]+@|.*\\$\\(.+\\).*|.*\\{\\{.+}}.*")) {
            throw new IllegalArgumentException("the value is an unexpanded placeholder; replace it with the secret");
        }
        return checkLiteralText(text);
    }

    /** A properties file takes quotes, variables and trailing comments literally, which is rarely intended. */
    private static String checkLiteralText(String text) {
        if (text.matches("[\"'“‘].*[\"'”’]")) {
            throw new IllegalArgumentException("quotes would be part of the value; remove them");
        }
        if (text.matches(".*\\$\\{.+}.*")) {
            throw new IllegalArgumentException("a ${...} variable is not expanded; write its value");
        }
        if (text.matches(".*\\h#.*")) {
            throw new IllegalArgumentException("a comment would be part of the value; move it to a line of its own");
        }
        return text;
    }
}

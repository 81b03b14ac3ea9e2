package io.piececast.runtime.config;

import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Validates settings against the declared keys. */
public final class ConfigParser {
    private static final String PREFIX = "piececast.";
    private static final int MAX_TYPO_DISTANCE = 2;

    private final Map<String, ConfigKey<?>> keysByName = new LinkedHashMap<>();
    private final Map<String, ConfigKey<?>> keysByVariable = new LinkedHashMap<>();
    private final Map<String, ParsedConfig.Assignment> assignmentsByName = new HashMap<>();
    private final Consumer<String> problems;

    private ConfigParser(Consumer<String> problems) {
        this.problems = problems;
    }

    /** Reports each invalid entry of {@code sources} to {@code problems}, and leaves its key at the default. */
    public static Config parse(List<ConfigKey<?>> keys, ConfigSources sources, Consumer<String> problems) {
        ConfigParser parser = new ConfigParser(problems);
        for (ConfigKey<?> key : keys) {
            parser.declareKey(key);
        }
        sources.problems().forEach(problems);
        for (ConfigEntry entry : sources.entries()) {
            parser.addEntry(entry);
        }
        return new ParsedConfig(parser.keysByName, parser.assignmentsByName);
    }

    private void declareKey(ConfigKey<?> key) {
        keysByName.put(key.name(), key);
        if (keysByVariable.put(key.variable(), key) != null) {
            problems.accept(key.name() + " is declared twice. Plugins that share a key must share its constant");
        }
    }

    private void addEntry(ConfigEntry entry) {
        boolean isVariable = entry.layer() == ConfigEntry.ConfigLayer.ENVIRONMENT;
        Map<String, ConfigKey<?>> knownKeys = isVariable ? keysByVariable : keysByName;
        String name = isVariable ? entry.name() : entry.name().toLowerCase(Locale.ROOT);
        ConfigKey<?> key = knownKeys.get(name);
        if (key != null) {
            assignValue(key, entry);
        } else {
            reportUnknownKey(name, entry, knownKeys.keySet());
        }
    }

    private void assignValue(ConfigKey<?> key, ConfigEntry entry) {
        String text = entry.text();
        for (ConfigKey<?> other : keysByName.values()) {
            // Otherwise the secret would be printed as part of this key's value.
            if (other.isSecret() && (text.contains(other.name()) || text.contains(other.variable()))) {
                problems.accept(entry + ": the value contains the key " + other
                        + ". Put each key on its own line, with no backslash at the end of the previous line");
                return;
            }
        }
        Object value;
        try {
            boolean selectsDefault =
                    text.isEmpty() || (key.getDefaultValue().isEmpty() && text.equalsIgnoreCase("auto"));
            value = selectsDefault ? null : key.parse(text);
        } catch (IllegalArgumentException e) {
            problems.accept(describeEntry(key, entry) + ": " + e.getMessage());
            return;
        }
        ParsedConfig.Assignment previous = assignmentsByName.put(key.name(), new ParsedConfig.Assignment(value, entry));
        if (previous != null
                && previous.entry().layer() == entry.layer()
                && !previous.entry().text().equals(text)
                && !Objects.equals(previous.value(), value)) {
            problems.accept(describeEntry(key, entry) + ": also given as " + describeEntry(key, previous.entry())
                    + ". Keep one");
        }
    }

    private static String describeEntry(ConfigKey<?> key, ConfigEntry entry) {
        return key.isSecret() ? entry.toString() : entry.name() + "=" + entry.text() + " (" + entry.source() + ")";
    }

    /** The environment and a program's properties also hold other programs' keys, so only similar names are reported. */
    private void reportUnknownKey(String name, ConfigEntry entry, Set<String> knownNames) {
        String closest = knownNames.contains(PREFIX + name)
                ? PREFIX + name
                : EditDistance.findClosest(name, knownNames).orElse("");
        boolean isTypo = EditDistance.computeDistance(name, closest) <= MAX_TYPO_DISTANCE;
        if (isTypo || name.startsWith(PREFIX) || closest.equals(PREFIX + name)) {
            boolean isPluginKey =
                    !isTypo && name.matches("piececast\\.(factory|transport|codec|serializer|store|format)\\..+\\..+");
            problems.accept(entry + ": unknown key. Closest known key: " + closest
                    + (isPluginKey ? ". If it is a plugin's key, add that plugin to the class path" : ""));
        } else if (entry.layer() == ConfigEntry.ConfigLayer.FILE) {
            // The line is not quoted: it may be a secret that an editor wrapped onto a line of its own.
            problems.accept(entry.source() + ": unknown key. Every key is lower case and starts with " + PREFIX);
        }
    }
}

package io.piececast.runtime.config;

import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settings as they were written, not yet validated. Immutable. Code overrides system properties, which override
 * {@code PIECECAST_*} variables, which override the file, whatever the order in which they were added.
 */
public final class ConfigSources {
    private static final String FILE_NAME = "piececast.properties";
    private static final String FILE_PROPERTY = "piececast.config";
    private static final String FILE_VARIABLE = "PIECECAST_CONFIG";

    private final List<ConfigEntry> entries;
    private final List<String> problems;

    private ConfigSources(List<ConfigEntry> entries, List<String> problems) {
        this.entries = entries;
        this.problems = problems;
    }

    /** Returns no settings at all, so that every key has its default. */
    public static ConfigSources none() {
        return new ConfigSources(List.of(), List.of());
    }

    /**
     * Returns this process's settings: its system properties, its environment and one file. The file is the first of
     * {@code file}, the system property {@code piececast.config}, the variable {@code PIECECAST_CONFIG},
     * {@code piececast.properties} in the working directory, and that resource of {@code loader}.
     */
    public static ConfigSources ofProcess(@Nullable Path file, ClassLoader loader) {
        ConfigSources sources = none().withEnvironment(System.getenv())
                .withProperties(ConfigEntry.ConfigLayer.SYSTEM, System.getProperties());
        if (file != null) {
            return sources.withFile(file);
        }
        String configuredPath = System.getProperty(FILE_PROPERTY, System.getenv(FILE_VARIABLE));
        if (configuredPath != null && !configuredPath.isBlank()) {
            return sources.withFile(Path.of(configuredPath));
        }
        if (Files.exists(Path.of(FILE_NAME))) {
            return sources.withFile(Path.of(FILE_NAME));
        }
        URL resource = loader.getResource(FILE_NAME);
        return resource == null ? sources : sources.withFile(resource.toString(), resource::openStream);
    }

    /** Returns these settings and those of a UTF-8 properties file. Its errors are reported when they are validated. */
    public ConfigSources withFile(Path file) {
        return withFile(file.toString(), () -> Files.newInputStream(file));
    }

    private ConfigSources withFile(String name, PropertiesFile.StreamOpener opener) {
        List<String> allProblems = new ArrayList<>(problems);
        return new ConfigSources(mergeEntries(PropertiesFile.read(name, opener, allProblems::add)), allProblems);
    }

    /**
     * Returns these settings and the {@code PIECECAST_*} variables among {@code variables}, except those that Kubernetes
     * and Docker inject for a service.
     */
    public ConfigSources withEnvironment(Map<String, String> variables) {
        List<ConfigEntry> added = new ArrayList<>();
        new TreeMap<>(variables).forEach((name, text) -> {
            if (name.startsWith("PIECECAST_") && !name.equals(FILE_VARIABLE) && !isServiceLink(name, text)) {
                added.add(new ConfigEntry(ConfigEntry.ConfigLayer.ENVIRONMENT, "environment", name, text));
            }
        });
        return new ConfigSources(mergeEntries(added), problems);
    }

    /** A Service named piececast-feed gives every pod of its namespace PIECECAST_FEED_PORT=tcp://10.0.0.1:7070. */
    private static boolean isServiceLink(String name, String text) {
        return name.endsWith("_PORT") && text.matches("(tcp|udp|sctp)://.+");
    }

    /** Returns these settings and {@code properties}, which override all others. Keys of other programs are ignored. */
    public ConfigSources withCode(Properties properties) {
        return withProperties(ConfigEntry.ConfigLayer.CODE, properties);
    }

    private ConfigSources withProperties(ConfigEntry.ConfigLayer layer, Properties properties) {
        Map<String, String> textsByName = new TreeMap<>();
        properties.stringPropertyNames().forEach(name -> textsByName.put(name, properties.getProperty(name, "")));
        // stringPropertyNames() omits values that were put as numbers or paths.
        properties.forEach((name, value) -> textsByName.put(name.toString(), value.toString()));
        boolean isSystemLayer = layer == ConfigEntry.ConfigLayer.SYSTEM;
        List<ConfigEntry> added = new ArrayList<>();
        textsByName.forEach((name, text) -> {
            if (!isSystemLayer || (name.startsWith("piececast.") && !name.equals(FILE_PROPERTY))) {
                added.add(new ConfigEntry(layer, isSystemLayer ? "system property" : "code", name, text));
            }
        });
        return new ConfigSources(mergeEntries(added), problems);
    }

    private List<ConfigEntry> mergeEntries(List<ConfigEntry> added) {
        return Stream.concat(entries.stream(), added.stream())
                .sorted(Comparator.comparing(ConfigEntry::layer))
                .toList();
    }

    /** In ascending order of precedence. */
    List<ConfigEntry> entries() {
        return entries;
    }

    List<String> problems() {
        return problems;
    }
}

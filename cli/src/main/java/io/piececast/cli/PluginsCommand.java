package io.piececast.cli;

import io.piececast.BroadcastManager;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import io.piececast.runtime.plugin.PluginCatalog;
import io.piececast.spi.PluginKind;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "plugins", description = "Check the settings, and print the plugins found and the settings in effect.")
final class PluginsCommand implements Runnable {
    @Mixin
    private ConfigOption file = new ConfigOption();

    @Override
    public void run() {
        Config config;
        try (BroadcastManager manager = file.open()) {
            config = manager.config();
        }
        PluginCatalog catalog = PluginCatalog.discover(Main.class.getClassLoader(), List.of());
        System.out.println("Plugins (* chosen)");
        for (PluginKind<?> kind : PluginKind.values()) {
            String chosen = config.get(kind.key());
            String names = catalog.providers(kind).stream()
                    .map(provider -> provider.name() + (provider.name().equals(chosen) ? "*" : ""))
                    .collect(Collectors.joining(", "));
            System.out.printf("  %-11s %s%n", kind, names);
        }
        System.out.printf("%nSettings%n");
        int width = config.keys().stream()
                .mapToInt(key -> key.name().length())
                .max()
                .orElseThrow();
        for (ConfigKey<?> key : config.keys()) {
            System.out.printf("  %-" + width + "s = %s  (%s)%n", key, config.text(key), config.source(key));
        }
    }
}

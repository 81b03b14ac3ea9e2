package io.piececast.cli;

import io.piececast.config.ConfigKey;
import io.piececast.runtime.plugin.PluginCatalog;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "reference", description = "Print every declared key as a Markdown table.")
final class ReferenceCommand implements Runnable {
    @Override
    public void run() {
        System.out.print(formatTable());
    }

    static String formatTable() {
        StringBuilder table = new StringBuilder("| Key | Type | Default | Meaning |\n|---|---|---|---|\n");
        for (ConfigKey<?> key :
                PluginCatalog.discover(Main.class.getClassLoader(), List.of()).keys()) {
            String type = key.type() + (key.range().isEmpty() ? "" : ", " + key.range());
            table.append(Stream.of("`" + key + "`", type, key.defaultText(), key.doc())
                    .map(cell -> cell.replace("|", "\\|").replace("<", "&lt;").replace('\n', ' '))
                    .collect(Collectors.joining(" | ", "| ", " |\n")));
        }
        return table.toString();
    }
}

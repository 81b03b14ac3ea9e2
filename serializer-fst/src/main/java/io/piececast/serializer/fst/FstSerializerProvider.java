package io.piececast.serializer.fst;

import io.piececast.ConfigException;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;
import java.util.List;
import org.nustaq.serialization.FSTConfiguration;

/** Provides the {@code fst} serializer, which needs several {@code --add-opens} flags. */
public final class FstSerializerProvider implements SerializerProvider {
    /** FST reflects on classes of these packages whenever it is configured. */
    static final List<String> PACKAGES = List.of(
            "java.base/java.lang",
            "java.base/java.math",
            "java.base/java.net",
            "java.base/java.text",
            "java.base/java.util",
            "java.base/java.util.concurrent",
            "java.sql/java.sql");

    @Override
    public String name() {
        return "fst";
    }

    /** Throws a {@link ConfigException} that lists every flag that this JVM lacks. */
    @Override
    public Serializer create(PluginContext context) {
        Module fst = FSTConfiguration.class.getModule();
        String target = fst.isNamed() ? fst.getName() : "ALL-UNNAMED";
        List<String> missingFlags = PACKAGES.stream()
                .filter(name -> !isOpen(name, fst))
                .map(name -> "--add-opens=" + name + "=" + target)
                .toList();
        if (!missingFlags.isEmpty()) {
            throw new ConfigException("The fst serializer needs this JVM to be started with these flags:\n  "
                    + String.join("\n  ", missingFlags)
                    + "\nAdd them on the origin and on every receiver, or set piececast.serializer to java or fory at"
                    + " the origin: those need none.");
        }
        return new FstSerializer(context);
    }

    private static boolean isOpen(String moduleAndPackage, Module reader) {
        String[] parts = moduleAndPackage.split("/", 2);
        return ModuleLayer.boot()
                .findModule(parts[0])
                .filter(module -> module.isOpen(parts[1], reader))
                .isPresent();
    }
}

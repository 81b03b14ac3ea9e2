package io.piececast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings are invalid, or a plugin is missing or cannot start. Lists every problem that was found. */
public final class ConfigException extends BroadcastException {
    private static final long serialVersionUID = 1;

    public ConfigException(String message) {
        super(message);
    }

    public ConfigException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Reports several problems at once, one per line. */
    public ConfigException(List<String> problems) {
        super("Piececast's configuration has " + problems.size() + (problems.size() == 1 ? " problem" : " problems")
                + ":\n  " + String.join("\n  ", problems));
    }
}

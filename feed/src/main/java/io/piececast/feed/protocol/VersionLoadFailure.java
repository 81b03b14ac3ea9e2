package io.piececast.feed.protocol;

import io.piececast.BroadcastException;
import io.piececast.ConfigException;
import io.piececast.FetchException;
import io.piececast.SerializationException;
import io.piececast.StoreFullException;

/**
 * Why a subscriber could not load or set up a version.
 *
 * @param cause the failure, which the constructor wraps in an exception of the same type that names the version
 */
public record VersionLoadFailure(long version, BroadcastException cause) {
    public VersionLoadFailure {
        String message = "Version " + version + " of the feed is not in use here. " + cause.getMessage();
        cause = switch (cause) {
            case FetchException _ -> new FetchException(message);
            case SerializationException _ -> new SerializationException(message, cause);
            case StoreFullException _ -> new StoreFullException(message, cause);
            case ConfigException _ -> new ConfigException(message, cause);
            default -> new BroadcastException(message, cause);
        };
    }

    public String getMessage() {
        return String.valueOf(cause.getMessage());
    }
}

package io.piececast.spi;

import io.piececast.BroadcastId;
import io.piececast.BroadcastListener;
import io.piececast.ConfigException;
import io.piececast.SerializationException;
import io.piececast.config.Config;
import java.io.ObjectInputFilter;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A plugin's view of its manager: the settings and the other plugins. A plugin is created when it is first requested.
 * The manager owns and closes every plugin that this returns. Thread-safe. Only Piececast implements this interface.
 */
public interface PluginContext {
    /** Returns the settings in effect. */
    Config config();

    /** Returns the {@link BroadcastId#manager()} of the broadcasts that this manager publishes. */
    UUID managerId();

    /** Returns the listener that a factory reports to. Calls return at once; the users' listeners run on another thread. */
    BroadcastListener events();

    /**
     * Returns the configured plugin, as {@link #plugin(PluginKind, String)} does. The codec {@code auto} gives the one for
     * the fastest link.
     */
    <T> T plugin(PluginKind<T> kind);

    /**
     * Returns this manager's one instance of a plugin. In a factory's context, a serializer accepts any value that a
     * format accepts, files and tables included, and enforces {@code piececast.serializer.allow}, the JVM's filters and
     * {@code piececast.value.max.size}.
     *
     * @throws ConfigException if it is not installed, naming the artifact to add, or cannot start
     */
    <T> T plugin(PluginKind<T> kind, String name);

    /**
     * Returns the name of the configured codec. For {@code auto}, that is the strongest of those that
     * {@linkplain CodecProvider#paysUpTo save time} at this rate and can start here, or else the one that does not compress.
     */
    String codecFor(long bytesPerSecond);

    /**
     * Returns the name of the configured format. For {@code auto}, that is the one of the highest priority that accepts
     * {@code value}.
     *
     * @throws SerializationException if the configured format does not accept {@code value}
     */
    String formatFor(@Nullable Object value);

    /**
     * Returns a serializer plugin itself, with no format and no limit around it, for a factory that calls formats on
     * its own. Such a factory reads with {@link #createClassFilter()}, and bounds the size of a value itself.
     */
    Serializer getObjectSerializer(String name);

    /**
     * Returns a filter that combines {@code piececast.serializer.allow} with the JVM's filter and filter factory, or
     * null if there is none. Call it once for each value, on the thread that reads the value.
     */
    @Nullable
    ObjectInputFilter createClassFilter();
}

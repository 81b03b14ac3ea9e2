/** Feeds, on any factory. Users see none of it. */
module io.piececast.feed {
    requires io.piececast.runtime;
    requires com.google.common;

    provides io.piececast.runtime.plugin.FeedEngineProvider with
            io.piececast.feed.FeedEngineFactory;
}

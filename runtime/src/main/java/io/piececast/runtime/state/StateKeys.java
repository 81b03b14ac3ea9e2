package io.piececast.runtime.state;

import io.piececast.config.ConfigKey;
import java.nio.file.Path;

/** The settings of the {@link StateDirectory}. */
public final class StateKeys {
    public static final ConfigKey<Path> DIRECTORY = ConfigKey.ofPath("piececast.state.dir")
            .defaultDescribedAs("nothing is kept")
            .doc(
                    "A local, private directory in which publishers and readers keep their tokens and versions across restarts.");

    public static final ConfigKey<Long> DISK = ConfigKey.ofSize("piececast.state.disk", 1L << 20, Long.MAX_VALUE)
            .defaultDescribedAs("half of the space that is free or holds state")
            .doc(
                    "The most disk space for state.dir. Past it, readers' copies of other feeds are evicted, and then older versions.");

    private StateKeys() {}
}

package io.piececast.testkit;

import java.util.Properties;
import org.junit.jupiter.api.AfterEach;

/** What every contract has: a provider of type {@code P}, its settings, and plugins that are closed after each test. */
abstract class PluginContract<P> {
    final PluginRig rig = new PluginRig();

    /** Returns the provider to test. It may be called several times in a test. */
    protected abstract P provider();

    /** Returns the settings that the plugins are created with. */
    protected Properties settings() {
        return new Properties();
    }

    @AfterEach
    protected final void closePlugins() {
        rig.close();
    }
}

package io.piececast.spi;

import io.piececast.RuntimeBridge;
import java.nio.file.Path;

/** The result of {@link HostFolder#temporary}. */
record TemporaryDirectory(Path path) implements HostFolder {
    @Override
    public Claim claim() {
        return Claim.UNCONTESTED;
    }

    @Override
    public synchronized void close() {
        RuntimeBridge.getInstance().deleteTemporaryDirectory(path);
    }
}

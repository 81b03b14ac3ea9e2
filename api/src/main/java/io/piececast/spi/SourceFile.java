package io.piececast.spi;

import io.piececast.BroadcastManager;
import java.nio.file.Path;

/**
 * The value that {@link BroadcastManager#broadcastFile} passes to the factory. The format that accepts it reads back a
 * {@link Path}.
 *
 * @param path a file or a directory
 */
public record SourceFile(Path path) {}

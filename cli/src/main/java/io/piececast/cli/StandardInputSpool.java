package io.piececast.cli;

import io.piececast.config.Config;
import io.piececast.spi.HostFolder;
import io.piececast.spi.SafetyKeys;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private temporary file with the standard input of {@code send}, since an archive states each size before the content. */
record StandardInputSpool(HostFolder directory, Path file) implements AutoCloseable {
    private static final String FILE_NAME = "stdin";

    /** Blocks until {@code input} ends. */
    static StandardInputSpool create(InputStream input, Config config) throws IOException {
        if (!config.get(SafetyKeys.PLAINTEXT)) {
            throw new CommandException("Standard input would be stored on disk unencrypted, which "
                    + SafetyKeys.PLAINTEXT + "=false forbids.");
        }
        HostFolder directory = HostFolder.temporary();
        Path file = directory.path().resolve(FILE_NAME);
        try {
            Files.copy(input, file);
            return new StandardInputSpool(directory, file);
        } catch (IOException e) {
            directory.close();
            throw new CommandException(
                    "Cannot copy standard input to " + file + ": " + e.getMessage()
                            + ". Free space there, or set java.io.tmpdir.",
                    e);
        }
    }

    @Override
    public void close() {
        directory.close();
    }
}

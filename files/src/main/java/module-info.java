/** The {@code files} format. */
module io.piececast.files {
    requires transitive io.piececast;
    requires com.google.common;

    exports io.piececast.files;

    provides io.piececast.spi.FormatProvider with
            io.piececast.files.FilesFormatProvider;
}

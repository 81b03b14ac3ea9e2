/** Files and directories: the commands compared with BitTorrent, and many small files compared with {@code cp}. */
@NullMarked
package io.piececast.benchmarks.files;

import org.jspecify.annotations.NullMarked;

/** The {@code torrent} factory, which connects formats, pieces, the swarm and the cache. */
@NullMarked
package io.piececast.core.torrent;

import org.jspecify.annotations.NullMarked;

/** The engine behind {@code Cluster.local}: worker JVMs on this machine, connected by Unix domain sockets. */
@NullMarked
package io.piececast.tasks.local;

import org.jspecify.annotations.NullMarked;

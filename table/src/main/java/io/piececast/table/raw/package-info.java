/**
 * A table's entries as bytes, for Piececast's engine integrations. It is not for users: it checks nothing against the
 * table's types, and changes without notice.
 */
@NullMarked
package io.piececast.table.raw;

import org.jspecify.annotations.NullMarked;

/** The format {@code files}: a file or a directory as one archive stream. */
@NullMarked
package io.piececast.files;

import org.jspecify.annotations.NullMarked;

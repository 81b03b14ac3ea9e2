/** Typed settings: each key is declared once, by the module that reads it. */
@NullMarked
package io.piececast.config;

import org.jspecify.annotations.NullMarked;

/** What publishers and subscribers share: settings, threads, and the decoded content of a version. */
@NullMarked
package io.piececast.feed.support;

import org.jspecify.annotations.NullMarked;

/**
 * Feeds, on any factory. Values and changes are sent as ordinary broadcasts. On an encrypted channel, the publisher tells
 * each subscriber which broadcasts lead from its content to the latest version.
 */
@NullMarked
package io.piececast.feed;

import org.jspecify.annotations.NullMarked;

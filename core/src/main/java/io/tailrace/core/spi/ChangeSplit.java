package io.tailrace.core.spi;

import io.tailrace.core.log.LsnRange;

/**
 * A part of a table's changes that can be read by itself.
 *
 * @param keys the whole table, unless the changes are split by key
 * @param rows about how many it has; {@link Long#MAX_VALUE} if it cannot be split further
 */
public record ChangeSplit(LsnRange range, SnapshotSplit keys, long rows) {}

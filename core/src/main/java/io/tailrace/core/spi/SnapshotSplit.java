package io.tailrace.core.spi;

import java.io.Serializable;
import java.util.List;

/**
 * The rows of a table after one key, up to and including another, in the server's order.
 *
 * @param after one value for each chunk column, as the source spells them; empty for the start
 * @param through likewise; empty for the end
 */
public record SnapshotSplit(List<String> after, List<String> through) implements Serializable {
  public static final SnapshotSplit WHOLE = new SnapshotSplit(List.of(), List.of());
}

package io.tailrace.simulator.capture;

import io.tailrace.simulator.storage.TableDefinition;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are older than a NOT NULL column with a default. A real server keeps that default
 * in its catalog and not in those rows, so the log shows NULL for it until a row is written again.
 */
final class UnwrittenDefaults {
  /** Keyed by the identity of a row's values, which an update or a rebuild replaces. */
  private final Map<@Nullable Object[], Set<Integer>> columnIdsByRow = new WeakHashMap<>();

  synchronized void add(@Nullable Object[] row, Set<Integer> columnIds) {
    columnIdsByRow.put(row, columnIds);
  }

  /** The row as the log has it. */
  synchronized @Nullable Object[] logged(@Nullable Object[] row, TableDefinition shape) {
    Set<Integer> columnIds = columnIdsByRow.isEmpty() ? null : columnIdsByRow.get(row);
    if (columnIds == null) {
      return row;
    }
    @Nullable Object[] logged = row.clone();
    columnIds.stream()
        .mapToInt(shape::position)
        .filter(position -> position >= 0)
        .forEach(position -> logged[position] = null);
    return logged;
  }
}

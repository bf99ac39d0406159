package io.tailrace.simulator.storage;

import io.tailrace.simulator.value.Collation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a table. A row holds one value for each column, in the order of {@code columns}.
 *
 * @param lastColumnId the highest column id ever used, dropped columns included
 */
public record TableDefinition(
    List<Column> columns,
    List<Index> indexes,
    List<Check> checks,
    List<ForeignKey> foreignKeys,
    int lastColumnId) {

  public TableDefinition {
    columns = List.copyOf(columns);
    indexes = List.copyOf(indexes);
    checks = List.copyOf(checks);
    foreignKeys = List.copyOf(foreignKeys);
    lastColumnId = Math.max(lastColumnId, columns.stream().mapToInt(Column::id).max().orElse(0));
  }

  public static TableDefinition of(List<Column> columns, List<Index> indexes) {
    return new TableDefinition(columns, indexes, List.of(), List.of(), 0);
  }

  /** The place of a column in a row, or -1 if it was dropped. */
  public int position(int columnId) {
    for (int position = 0; position < columns.size(); position++) {
      if (columns.get(position).id() == columnId) {
        return position;
      }
    }
    return -1;
  }

  public Column column(int columnId) {
    return columns.get(position(columnId));
  }

  public @Nullable Column column(String name, Collation collation) {
    for (Column column : columns) {
      if (collation.compare(column.name(), name) == 0) {
        return column;
      }
    }
    return null;
  }

  public @Nullable Index primaryKey() {
    return indexes.stream()
        .filter(index -> index.kind() == Index.Kind.PRIMARY_KEY)
        .findFirst()
        .orElse(null);
  }

  public @Nullable Index clusteredIndex() {
    return indexes.stream().filter(Index::clustered).findFirst().orElse(null);
  }

  public TableDefinition withColumns(List<Column> changed) {
    return new TableDefinition(changed, indexes, checks, foreignKeys, lastColumnId);
  }

  public TableDefinition withIndexes(List<Index> changed) {
    return new TableDefinition(columns, changed, checks, foreignKeys, lastColumnId);
  }

  public TableDefinition withChecks(List<Check> changed) {
    return new TableDefinition(columns, indexes, changed, foreignKeys, lastColumnId);
  }

  public TableDefinition withForeignKeys(List<ForeignKey> changed) {
    return new TableDefinition(columns, indexes, checks, changed, lastColumnId);
  }
}

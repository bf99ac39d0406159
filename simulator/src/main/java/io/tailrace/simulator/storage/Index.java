package io.tailrace.simulator.storage;

import io.tailrace.simulator.syntax.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index, or the primary key or unique constraint that it enforces.
 *
 * @param id the {@code index_id}: 1 is the clustered index
 * @param objectId the id of the constraint, or 0 for a plain index
 * @param filter limits the rows that must be unique; the index still orders all rows
 */
public record Index(
    int id,
    int objectId,
    String name,
    Kind kind,
    List<Key> keys,
    List<Integer> includedColumnIds,
    @Nullable Expression filter,
    @Nullable String filterText) {

  /** One key column. */
  public record Key(int columnId, boolean descending) {}

  /** What an index enforces. */
  public enum Kind {
    PRIMARY_KEY,
    UNIQUE_CONSTRAINT,
    UNIQUE_INDEX,
    PLAIN
  }

  /** An unfiltered index with ascending keys. */
  public static Index of(int id, int objectId, String name, Kind kind, List<Integer> columnIds) {
    List<Key> keys = columnIds.stream().map(column -> new Key(column, false)).toList();
    return new Index(id, objectId, name, kind, keys, List.of(), null, null);
  }

  public boolean clustered() {
    return id == 1;
  }

  public boolean unique() {
    return kind != Kind.PLAIN;
  }
}

package io.tailrace.core.rows;

import java.io.Serializable;

/** The keys from {@code first} to {@code last}, both included. */
public record KeyRange(Key first, Key last) implements Serializable {
  public static final KeyRange ALL = new KeyRange(Key.LOWEST, Key.HIGHEST);

  /** The range of some sorted keys, of which there is at least one. */
  public static KeyRange of(Vector sortedKeys) {
    return new KeyRange(Key.at(sortedKeys, 0), Key.at(sortedKeys, sortedKeys.size() - 1));
  }

  public boolean overlaps(KeyRange other) {
    return first.compareTo(other.last) <= 0 && other.first.compareTo(last) <= 0;
  }

  /** The rows in this range of a batch that is sorted by its last column, the key. */
  public ColumnBatch slice(ColumnBatch sorted) {
    Vector keys = sorted.lastColumn();
    return sorted.slice(first.firstNotBelow(keys), last.next().firstNotBelow(keys));
  }
}

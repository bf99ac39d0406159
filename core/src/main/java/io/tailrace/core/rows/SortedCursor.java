package io.tailrace.core.rows;

import java.util.Iterator;
import java.util.Optional;

/** Walks the rows of batches that are sorted by their last column, the key. */
public final class SortedCursor {
  private final Iterator<ColumnBatch> batches;
  private ColumnBatch batch;
  private Vector keys;
  private int row;

  private SortedCursor(ColumnBatch first, Iterator<ColumnBatch> batches) {
    this.batches = batches;
    this.batch = first;
    this.keys = first.lastColumn();
  }

  /** A cursor on the first row, unless there is none. */
  public static Optional<SortedCursor> open(Iterator<ColumnBatch> batches) {
    while (batches.hasNext()) {
      ColumnBatch first = batches.next();
      if (first.rowCount() > 0) {
        return Optional.of(new SortedCursor(first, batches));
      }
    }
    return Optional.empty();
  }

  /** Moves to the next row; false if there is none. */
  public boolean advance() {
    row++;
    while (row >= keys.size()) {
      if (!batches.hasNext()) {
        return false;
      }
      batch = batches.next();
      keys = batch.lastColumn();
      row = 0;
    }
    return true;
  }

  public ColumnBatch batch() {
    return batch;
  }

  public int row() {
    return row;
  }

  public int compareKey(Vector otherKeys, int otherRow) {
    return keys.compareBytes(row, otherKeys, otherRow);
  }

  public int compareKey(SortedCursor other) {
    return compareKey(other.keys, other.row);
  }
}

package io.tailrace.core.rows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows in columns: the one form in which rows travel. It has at least one column. */
public final class ColumnBatch {
  /**
   * A batch is handed on at either size, so that wide rows take no more memory than narrow ones.
   */
  private static final int FULL_ROWS = 8192;

  private static final long FULL_BYTES = 1 << 20;

  private final Vector[] columns;

  public ColumnBatch(List<Vector> columns) {
    this.columns = columns.toArray(Vector[]::new);
  }

  public static ColumnBatch empty(List<DataType> types) {
    return new ColumnBatch(types.stream().map(Vector::new).toList());
  }

  public Vector column(int index) {
    return columns[index];
  }

  public Vector lastColumn() {
    return columns[columns.length - 1];
  }

  public List<Vector> columns() {
    return List.of(columns);
  }

  public List<DataType> types() {
    return Arrays.stream(columns).map(Vector::type).toList();
  }

  public int rowCount() {
    return lastColumn().size();
  }

  public long sizeBytes() {
    long total = 0;
    for (Vector column : columns) {
      total += column.sizeBytes();
    }
    return total;
  }

  public boolean isFull() {
    return rowCount() >= FULL_ROWS || sizeBytes() >= FULL_BYTES;
  }

  public void add(ColumnBatch source, int row) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].add(source.columns[i], row);
    }
  }

  /** The rows from {@code from} up to, but without, {@code to}. */
  public ColumnBatch slice(int from, int to) {
    if (from == 0 && to == rowCount()) {
      return this;
    }
    ColumnBatch slice = empty(types());
    for (int i = 0; i < columns.length; i++) {
      slice.columns[i].addRange(columns[i], from, to);
    }
    return slice;
  }

  /** The same rows with one more column at the end. */
  public ColumnBatch with(Vector column) {
    List<Vector> all = new ArrayList<>(columns());
    all.add(column);
    return new ColumnBatch(all);
  }
}

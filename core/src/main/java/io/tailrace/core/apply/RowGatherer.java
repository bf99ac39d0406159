package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers rows into batches: the source's columns, some further ones, and the key. */
final class RowGatherer {
  /** A batch of so many rows that goes through whole is not copied. */
  private static final int SHARED_ROWS = 512;

  private final int width;
  private final int keyColumn;
  private final Consumer<ColumnBatch> sink;
  private ColumnBatch batch;

  /** Neighbouring rows of one batch, which wait to be copied together. */
  private @Nullable Row waiting;

  private int waitingCount;

  /** How many of their columns are copied. The others are filled already. */
  private int waitingWidth;

  RowGatherer(List<DataType> types, int width, Consumer<ColumnBatch> sink) {
    this.width = width;
    this.keyColumn = types.size() - 1;
    this.sink = sink;
    this.batch = ColumnBatch.empty(types);
  }

  /** One of the further columns, to fill before {@link #add}. */
  Vector extra(int column) {
    if (waitingWidth > width) {
      copyWaiting();
    }
    return batch.column(width + column);
  }

  /** Ends a row with the source columns and the key of another. */
  void add(Row row) {
    take(row, width);
  }

  /** Adds a row that has all the columns. */
  void keep(Row row) {
    take(row, keyColumn);
  }

  void finish() {
    copyWaiting();
    if (batch.rowCount() > 0) {
      sink.accept(batch);
    }
  }

  private void take(Row row, int columns) {
    boolean continues =
        waiting != null
            && waiting.batch() == row.batch()
            && waiting.index() + waitingCount == row.index()
            && waitingWidth == columns;
    if (!continues) {
      copyWaiting();
      waiting = row;
      waitingWidth = columns;
    }
    waitingCount++;
    if (waitingCount >= SHARED_ROWS
        && waitingCount == row.batch().rowCount()
        && batch.rowCount() == 0) {
      passOn(row.batch());
    } else if (row.index() + 1 == row.batch().rowCount() || (!continues && batch.isFull())) {
      copyWaiting();
      if (batch.isFull()) {
        sink.accept(batch);
        batch = batch.emptyLike();
      }
    }
  }

  private void passOn(ColumnBatch source) {
    List<Vector> passed = new ArrayList<>(source.columns().subList(0, waitingWidth));
    List<Vector> kept = new ArrayList<>(batch.columns());
    for (int column = waitingWidth; column < keyColumn; column++) {
      passed.add(kept.set(column, batch.column(column).emptyLike()));
    }
    passed.add(source.lastColumn());
    sink.accept(new ColumnBatch(passed));
    batch = new ColumnBatch(kept);
    waiting = null;
    waitingCount = 0;
  }

  private void copyWaiting() {
    if (waiting == null) {
      return;
    }
    ColumnBatch source = waiting.batch();
    int from = waiting.index();
    for (int column = 0; column < waitingWidth; column++) {
      batch.column(column).addRange(source.column(column), from, from + waitingCount);
    }
    batch.lastColumn().addRange(source.lastColumn(), from, from + waitingCount);
    waiting = null;
    waitingCount = 0;
  }
}

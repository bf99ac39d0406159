package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the rows that a rule yields into batches of the table's columns and the key. */
final class Output {
  /** A batch of so many rows that goes through whole is not copied. */
  private static final int SHARED_ROWS = 512;

  private final List<DataType> types;
  private final int width;
  private final Consumer<ColumnBatch> sink;
  private ColumnBatch batch;

  /** Neighbouring rows of one batch, which wait to be copied together. */
  private @Nullable Row waiting;

  private int waitingCount;
  private long upserted;
  private long deleted;

  Output(TableLayout layout, Consumer<ColumnBatch> sink) {
    this.types = RowKind.STORED.types(layout);
    this.width = layout.columns().size();
    this.sink = sink;
    this.batch = ColumnBatch.empty(types);
  }

  /** One of the mode's own columns, to fill before {@link #add}. */
  Vector extra(int column) {
    return batch.column(width + column);
  }

  void addText(int column, String text) {
    extra(column).addBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Ends a row with the source columns and the key of another. */
  void add(Row row) {
    boolean continues =
        waiting != null
            && waiting.batch() == row.batch()
            && waiting.index() + waitingCount == row.index();
    if (!continues) {
      copyWaiting();
      waiting = row;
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

  void keep(Row stored) {
    for (int column = 0; width + column < types.size() - 1; column++) {
      extra(column).add(stored.extra(column), stored.index());
    }
    add(stored);
  }

  void count(long upsertedRows, long deletedRows) {
    upserted += upsertedRows;
    deleted += deletedRows;
  }

  Merge.Counts finish() {
    copyWaiting();
    if (batch.rowCount() > 0) {
      sink.accept(batch);
    }
    return new Merge.Counts(upserted, deleted);
  }

  private void passOn(ColumnBatch source) {
    List<Vector> passed = new ArrayList<>(source.columns().subList(0, width));
    List<Vector> kept = new ArrayList<>(batch.columns());
    for (int column = width; column < types.size() - 1; column++) {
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
    for (int column = 0; column < width; column++) {
      batch.column(column).addRange(source.column(column), from, from + waitingCount);
    }
    batch.lastColumn().addRange(source.lastColumn(), from, from + waitingCount);
    waiting = null;
    waitingCount = 0;
  }
}

package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;

/** Gathers the rows that a rule yields into batches of the table's columns and the key. */
final class Output {
  private final List<DataType> types;
  private final int width;
  private final Consumer<ColumnBatch> sink;
  private ColumnBatch batch;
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
    for (int column = 0; column < width; column++) {
      batch.column(column).add(row.batch().column(column), row.index());
    }
    batch.lastColumn().add(row.batch().lastColumn(), row.index());
    if (batch.isFull()) {
      flush();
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
    flush();
    return new Merge.Counts(upserted, deleted);
  }

  private void flush() {
    if (batch.rowCount() > 0) {
      sink.accept(batch);
      batch = ColumnBatch.empty(types);
    }
  }
}

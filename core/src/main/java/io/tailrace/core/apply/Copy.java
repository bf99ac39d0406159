package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes every row on as it is, but for its key. */
final class Copy implements Rule {
  private final Consumer<ColumnBatch> sink;
  private @Nullable ColumnBatch batch;

  Copy(Consumer<ColumnBatch> sink) {
    this.sink = sink;
  }

  @Override
  public void stored(Row row) {
    if (batch == null) {
      batch = ColumnBatch.empty(row.batch().types());
    }
    batch.add(row.batch(), row.index());
    if (batch.isFull()) {
      flush();
    }
  }

  @Override
  public void snapshot(Row row) {
    stored(row);
  }

  @Override
  public void change(Row row) {
    stored(row);
  }

  @Override
  public void endKey() {}

  void flush() {
    if (batch != null) {
      sink.accept(batch.withoutLastColumn());
      batch = null;
    }
  }
}

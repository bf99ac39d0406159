package io.tailrace.core.rows;

import java.util.List;
import java.util.function.Consumer;

/** Gathers single rows into full batches. */
final class Batcher {
  private final List<DataType> types;
  private final Consumer<ColumnBatch> sink;
  private ColumnBatch open;

  Batcher(List<DataType> types, Consumer<ColumnBatch> sink) {
    this.types = types;
    this.sink = sink;
    this.open = ColumnBatch.empty(types);
  }

  void add(ColumnBatch source, int row) {
    if (source.rowCount() == 1 && source.isFull()) {
      // A large row stays a batch by itself, and is not copied.
      flush();
      sink.accept(source);
      return;
    }
    open.add(source, row);
    if (open.isFull()) {
      flush();
    }
  }

  void flush() {
    if (open.rowCount() > 0) {
      sink.accept(open);
      open = open.isFull() ? open.emptyLike() : ColumnBatch.empty(types);
    }
  }
}

package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.TableLayout;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers {@link RowKind#REPAIR} rows into batches, without their keys. */
final class RepairRows {
  private final List<DataType> types;
  private final Consumer<ColumnBatch> sink;
  private ColumnBatch batch;

  RepairRows(TableLayout layout, Consumer<ColumnBatch> sink) {
    List<DataType> keyed = RowKind.REPAIR.types(layout);
    this.types = keyed.subList(0, keyed.size() - 1);
    this.sink = sink;
    this.batch = ColumnBatch.empty(types);
  }

  static long copies(Row repair) {
    return repair.extraLong(0);
  }

  /** The row that a key must have; null for none. */
  static @Nullable Row keyRow(Row repair) {
    return copies(repair) > 0 ? repair : null;
  }

  void add(Row row, long copies) {
    for (int column = 0; column < row.width(); column++) {
      batch.column(column).add(row.batch().column(column), row.index());
    }
    batch.lastColumn().addLong(copies);
    if (batch.isFull()) {
      flush();
    }
  }

  void flush() {
    if (batch.rowCount() > 0) {
      sink.accept(batch);
      batch = ColumnBatch.empty(types);
    }
  }
}

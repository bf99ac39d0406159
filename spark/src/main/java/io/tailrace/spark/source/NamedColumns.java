package io.tailrace.spark.source;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.StoredColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Some rows, by the names of the query's columns.
 *
 * @param columns a column that is not among them is null
 * @param sizeBytes of the values as they were read
 */
record NamedColumns(int rowCount, Map<String, Vector> columns, long sizeBytes) {
  /** From a batch whose first columns are those that were asked for. */
  static NamedColumns of(ColumnBatch rows, List<StoredColumn> read) {
    Map<String, Vector> columns = new HashMap<>();
    for (int i = 0; i < read.size(); i++) {
      columns.put(read.get(i).name(), rows.column(i));
    }
    return new NamedColumns(rows.rowCount(), columns, rows.sizeBytes());
  }

  void put(Metadata column, Vector values) {
    columns.put(column.columnName(), values);
  }

  void fill(Metadata column, @Nullable Object value) {
    Vector one = new Vector(column.type, 1);
    Values.add(one, value);
    Vector all = new Vector(column.type, rowCount);
    for (int row = 0; row < rowCount; row++) {
      all.add(one, 0);
    }
    put(column, all);
  }
}

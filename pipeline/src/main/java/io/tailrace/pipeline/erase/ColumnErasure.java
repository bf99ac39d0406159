package io.tailrace.pipeline.erase;

import io.tailrace.core.model.Names;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.DataFile;
import io.tailrace.sqlserver.schema.ColumnChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Sets the stored values of some columns to null. The columns stay, so that no reader breaks. */
record ColumnErasure(
    Selected flow, TableLayout stored, List<Integer> fields, List<String> columnNames)
    implements Erasure {

  /**
   * A name stands for all that is stored of its column, but for the hashes that are kept current.
   */
  static ColumnErasure of(
      Selected flow, TableLayout stored, List<String> names, ColumnChoice choice) {
    List<Integer> fields =
        IntStream.range(0, stored.columns().size())
            .filter(
                i ->
                    !(stored.columns().get(i).isHashed()
                        && stored.columns().get(i).isLive()
                        && choice.selects(stored.columns().get(i).sourceName())))
            .filter(
                i ->
                    names.stream()
                        .anyMatch(
                            name -> isNamed(stored.columns().get(i), name, choice.caseSensitive())))
            .boxed()
            .toList();
    return new ColumnErasure(flow, stored, fields, names);
  }

  private static boolean isNamed(StoredColumn column, String name, boolean caseSensitive) {
    return Names.same(column.sourceName(), name, caseSensitive)
        || Names.same(column.name(), name, caseSensitive);
  }

  @Override
  public boolean mayConcern(DataFile file) {
    return !fields.isEmpty();
  }

  @Override
  public boolean concerns(Cells rows, int row) {
    return fields.stream().anyMatch(field -> !rows.apply(field).isNull(row));
  }

  /** The update before has retired each column that the pipeline no longer selects. */
  @Override
  public void requireAllowed() {
    for (int field : fields) {
      if (stored.columns().get(field).isLive()) {
        throw EraseErrors.stillSelected(flow, stored.columns().get(field).sourceName());
      }
    }
  }

  @Override
  public ColumnBatch applyTo(ColumnBatch rows, IntPredicate concerned) {
    List<Vector> columns = new ArrayList<>(rows.columns());
    fields.forEach(
        field -> columns.set(field, Values.nulls(rows.column(field).type(), rows.rowCount())));
    return new ColumnBatch(columns);
  }

  @Override
  public TableLayout layout() {
    List<StoredColumn> columns = new ArrayList<>(stored.columns());
    fields.forEach(
        field ->
            columns.set(
                field,
                columns
                    .get(field)
                    .with(columns.get(field).sourceId(), StoredColumn.Status.ERASED)));
    return stored.withColumns(columns);
  }
}

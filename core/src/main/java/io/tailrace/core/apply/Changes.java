package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import java.util.ArrayList;
import java.util.List;

/** The columns that follow the captured ones in a batch of change rows, and their operations. */
public final class Changes {
  public static final int OPERATION = 0;
  public static final int COMMIT_LSN = 1;
  public static final int COMMIT_TIME = 2;
  public static final int SEQUENCE = 3;
  public static final int COMMAND_ID = 4;

  public static final int SNAPSHOT = 0;
  public static final int DELETE = 1;
  public static final int INSERT = 2;
  public static final int BEFORE = 3;
  public static final int AFTER = 4;

  /** A key's new row, in place of any that it had. See also {@link #withUpdatesFolded}. */
  public static final int UPDATE = 5;

  private Changes() {}

  public static List<DataType> types(List<DataType> captured) {
    List<DataType> types = new ArrayList<>(captured);
    types.addAll(
        List.of(
            DataType.INTEGER,
            DataType.BINARY,
            DataType.TIMESTAMP,
            DataType.BINARY,
            DataType.INTEGER));
    return types;
  }

  /**
   * Puts one row in place of the two images of each update that leaves its key as it is: the after
   * image, which then stands for both. That nearly halves what is sorted, but suits only a rule
   * that needs no more of a before image than its key.
   */
  public static ColumnBatch withUpdatesFolded(ColumnBatch changes, TableLayout layout) {
    int width = layout.columns().size();
    Vector operations = changes.column(width + OPERATION);
    List<Vector> shared = new ArrayList<>(List.of(changes.column(width + COMMIT_LSN)));
    layout.key().forEach(column -> shared.add(changes.column(column)));

    int[] kept = new int[changes.rowCount()];
    Vector keptOperations = new Vector(operations.type(), kept.length);
    for (int row = 0; row < kept.length; row++) {
      boolean folds = row + 1 < kept.length && startsUpdate(operations, shared, row);
      if (folds) {
        row++;
      }
      kept[keptOperations.size()] = row;
      keptOperations.addLong(folds ? UPDATE : operations.getLong(row));
    }
    if (keptOperations.size() == kept.length) {
      return changes;
    }
    List<Vector> columns = new ArrayList<>(changes.select(kept, keptOperations.size()).columns());
    columns.set(width + OPERATION, keptOperations);
    return new ColumnBatch(columns);
  }

  private static boolean startsUpdate(Vector operations, List<Vector> shared, int row) {
    if (operations.getLong(row) != BEFORE || operations.getLong(row + 1) != AFTER) {
      return false;
    }
    for (Vector column : shared) {
      if (!column.sameValue(row, column, row + 1)) {
        return false;
      }
    }
    return true;
  }
}

package io.tailrace.pipeline.erase;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** What is to go from one table. It does no I/O, and threads may share it. */
interface Erasure {
  /** Some rows' values, by the places of their columns among the table's fields. */
  interface Cells extends IntFunction<Vector> {}

  /** The fields that {@link #concerns} looks at. */
  List<Integer> fields();

  /** False only if no row of the file, hidden or not, can be concerned. */
  boolean mayConcern(DataFile file);

  boolean concerns(Cells rows, int row);

  /** Whether a hidden row may be an earlier state of a concerned one, and not show it. */
  default boolean suspectsHiddenRows() {
    return false;
  }

  /** The fields that {@link #see} looks at. */
  default List<Integer> seenFields() {
    return fields();
  }

  /** Is shown each concerned row that is not hidden. */
  default void see(Cells rows, int row) {}

  /** Throws if what it has seen rules the erasure out. */
  default void requireAllowed() {}

  /** What the user may have meant and it will not find, after all it has seen. */
  default List<String> doubts() {
    return List.of();
  }

  /** What is left of whole rows. */
  ColumnBatch applyTo(ColumnBatch rows, IntPredicate concerned);

  /** The table's layout afterwards. */
  TableLayout layout();

  /** For the result: the columns whose values go. */
  List<String> columnNames();
}

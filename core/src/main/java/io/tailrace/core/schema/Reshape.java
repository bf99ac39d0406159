package io.tailrace.core.schema;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns rows that were stored in one layout into rows of a later one.
 *
 * @param sources for each field of the later layout, its index in the earlier, or -1 if it is new
 */
public record Reshape(List<Field> before, List<Field> after, List<Integer> sources)
    implements Serializable {
  private static final int NEW = -1;

  /** A table that keeps its rows never loses or moves a column: new ones join at the end. */
  public static Reshape between(TableLayout before, TableLayout after) {
    int kept = before.columns().size();
    int columns = after.columns().size();
    List<Integer> sources =
        IntStream.range(0, after.fields().size())
            .map(i -> i < kept ? i : i < columns ? NEW : i - columns + kept)
            .boxed()
            .toList();
    return new Reshape(before.fields(), after.fields(), sources);
  }

  /** Whether files of the earlier layout cannot be read in the later: a type or a name differs. */
  public boolean rewritesFiles() {
    return IntStream.range(0, after.size())
        .anyMatch(i -> sources.get(i) != NEW && !before.get(sources.get(i)).equals(after.get(i)));
  }

  public ColumnBatch apply(ColumnBatch rows) {
    List<Vector> columns = new ArrayList<>();
    for (int i = 0; i < after.size(); i++) {
      DataType type = after.get(i).type();
      columns.add(
          sources.get(i) == NEW
              ? Values.nulls(type, rows.rowCount())
              : Values.widen(rows.column(sources.get(i)), type));
    }
    return new ColumnBatch(columns);
  }
}

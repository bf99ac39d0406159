package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A bound query: a plan, and the named values to take from each of its rows. */
record Query(Plan plan, List<String> names, List<Bound> values, boolean isVolatile) {
  Query(Plan plan, List<String> names, List<Bound> values) {
    this(plan, names, values, false);
  }

  /** The query whose rows are those of a source. */
  static Query over(Plan plan, Source source) {
    return new Query(
        plan,
        source.columns.stream().map(ResultColumn::name).toList(),
        IntStream.range(0, source.columns.size()).mapToObj(source::field).toList());
  }

  /** Names the columns of a derived table, which must then all have different names. */
  static List<ResultColumn> named(
      Context context, String table, List<ResultColumn> columns, List<String> names) {
    if (!names.isEmpty() && names.size() != columns.size()) {
      boolean more = columns.size() > names.size();
      throw new SqlError(
          more ? 8158 : 8159,
          "'%s' has %s columns than were specified in the column list."
              .formatted(table, more ? "more" : "fewer"));
    }
    List<ResultColumn> named = new ArrayList<>();
    for (ResultColumn column : columns) {
      String name = names.isEmpty() ? column.name() : names.get(named.size());
      if (name.isEmpty()) {
        throw new SqlError(
            8155,
            16,
            2,
            "No column name was specified for column %d of '%s'."
                .formatted(named.size() + 1, table));
      }
      if (named.stream().anyMatch(earlier -> context.sameName(earlier.name(), name))) {
        throw new SqlError(
            8156, "The column '%s' was specified multiple times for '%s'.".formatted(name, table));
      }
      named.add(new ResultColumn(name, definite(column.type()), column.nullable()));
    }
    return named;
  }

  /** A bare NULL becomes an int when it becomes a column. */
  static SqlType definite(SqlType type) {
    return type.kind() == TypeKind.NULL ? SqlType.INT : type;
  }

  List<ResultColumn> columns() {
    List<ResultColumn> columns = new ArrayList<>();
    for (Bound value : values) {
      columns.add(
          new ResultColumn(names.get(columns.size()), definite(value.type()), value.nullable()));
    }
    return columns;
  }

  Cursor open() {
    return plan.project(values);
  }

  Query withPlan(Plan other) {
    return new Query(other, names, values);
  }
}

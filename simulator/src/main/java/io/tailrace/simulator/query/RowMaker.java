package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypeKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes whole new rows from the values that an INSERT gives for some columns. */
final class RowMaker {
  private final Context context;
  private final Target target;
  private final boolean listed;
  private final List<Integer> given;
  private final Map<Integer, Bound> defaults = new LinkedHashMap<>();
  private int identityPosition = -1;
  private boolean identityGiven;
  private @Nullable Long lastIdentity;

  /** With no names, values are expected for all the columns that can take one. */
  RowMaker(Context context, Target target, List<String> names, boolean defaultsOnly) {
    this.context = context;
    this.target = target;
    listed = !names.isEmpty();
    given = listed || defaultsOnly ? target.find(names) : implied(target.columns);
    for (int position = 0; position < target.columns.size(); position++) {
      Column column = target.columns.get(position);
      if (column.identity() != null) {
        identityPosition = position;
        identityGiven = given.contains(position);
      } else if (column.defaultValue() != null && !given.contains(position)) {
        defaults.put(position, target.shape.defaultValue(column));
      }
    }
    target.authorize(Surroundings.Access.INSERT, List.of());
  }

  /** Binds one row of a VALUES clause. */
  List<Bound> bind(Scope scope, List<Expression> row) {
    requireWidth(row.size(), true);
    List<Bound> values = new ArrayList<>(row.size());
    for (Expression expression : row) {
      Column column = target.columns.get(given.get(values.size()));
      values.add(
          expression instanceof Expression.Default
              ? target.shape.defaultValue(column)
              : assignable(scope.bind(expression), column));
    }
    return values;
  }

  /** Converts the values of a query for the columns that they go to. */
  List<Bound> accept(List<Bound> values) {
    requireWidth(values.size(), false);
    List<Bound> converted = new ArrayList<>();
    for (Bound value : values) {
      converted.add(assignable(value, target.columns.get(given.get(converted.size()))));
    }
    return converted;
  }

  /** Evaluates values that {@link #bind} or {@link #accept} gave, and fills in the rest. */
  @Nullable Object[] make(List<Bound> values) {
    @Nullable Object[] row = new Object[target.columns.size()];
    for (int number = 0; number < values.size(); number++) {
      row[given.get(number)] = values.get(number).evaluate();
    }
    if (!defaults.isEmpty()) {
      defaults.forEach((position, value) -> row[position] = value.evaluate());
    }
    if (identityPosition >= 0) {
      Column column = target.columns.get(identityPosition);
      if (!identityGiven) {
        row[identityPosition] = target.shape.nextIdentity(column);
      }
      if (row[identityPosition] instanceof Number number) {
        lastIdentity = number.longValue();
        target.table.passIdentity(requireNonNull(column.identity()), number.longValue());
      }
    }
    return row;
  }

  void reportIdentity() {
    if (lastIdentity != null) {
      context.surroundings().identityInserted(lastIdentity);
    }
  }

  private Bound assignable(Bound value, Column column) {
    if (column.type().kind() == TypeKind.ROWVERSION && value.type().kind() != TypeKind.NULL) {
      throw new SqlError(
          273,
          "Cannot insert an explicit value into a timestamp column. Use INSERT with a column list"
              + " to exclude the timestamp column, or insert a DEFAULT into the timestamp column.");
    }
    if (column.is(Column.Trait.ROW_START) || column.is(Column.Trait.ROW_END)) {
      throw new SqlError(
          13536,
          "Cannot insert an explicit value into a GENERATED ALWAYS column in table '%s'."
              .formatted(target.table.qualifiedName()));
    }
    return target.shape.assignable(value, column);
  }

  private static List<Integer> implied(List<Column> columns) {
    return IntStream.range(0, columns.size())
        .filter(
            position -> {
              Column column = columns.get(position);
              return column.identity() == null
                  && column.computed() == null
                  && !column.is(Column.Trait.HIDDEN);
            })
        .boxed()
        .toList();
  }

  private void requireWidth(int width, boolean valuesClause) {
    String table = target.table.name();
    if (!listed && identityPosition >= 0 && width == given.size() + 1) {
      throw new SqlError(
          8101,
          "An explicit value for the identity column in table '"
              + table
              + "' can only be specified when a column list is used and IDENTITY_INSERT is ON.");
    }
    if (!listed && width != given.size()) {
      throw new SqlError(
          213, "Column name or number of supplied values does not match table definition.");
    }
    if (width != given.size()) {
      boolean fewer = width < given.size();
      throw new SqlError(
          (valuesClause ? 109 : 120) + (fewer ? 0 : 1),
          15,
          1,
          "The INSERT statement supplies %s values than there are columns in its column list."
              .formatted(fewer ? "fewer" : "more"));
    }
    if (identityPosition >= 0
        && identityGiven != context.surroundings().identityInsert(target.table)) {
      throw identityGiven
          ? new SqlError(
              544,
              "Cannot insert explicit value for identity column in table '"
                  + table
                  + "' when IDENTITY_INSERT is set to OFF.")
          : new SqlError(
              545,
              "Explicit value must be specified for identity column in table '"
                  + table
                  + "' when IDENTITY_INSERT is set to ON.");
    }
  }
}

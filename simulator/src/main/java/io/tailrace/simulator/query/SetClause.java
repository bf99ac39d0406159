package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The bound assignments of an UPDATE. All of them see the row as it was. */
final class SetClause {
  private final Surroundings surroundings;
  private final List<Integer> positions;
  private final List<Bound> values = new ArrayList<>();
  private final Map<String, Bound> variables = new LinkedHashMap<>();

  SetClause(Scope scope, Target target, List<Dml.Assignment> assignments) {
    surroundings = scope.context().surroundings();
    Map<Boolean, List<Dml.Assignment>> byVariable =
        assignments.stream().collect(Collectors.partitioningBy(SetClause::setsVariable));
    List<Dml.Assignment> toVariables = requireNonNull(byVariable.get(true));
    List<Dml.Assignment> toColumns = requireNonNull(byVariable.get(false));
    toVariables.forEach(assignment -> scope.context().willAssign(assignment.column()));
    toVariables.forEach(
        assignment -> variables.put(assignment.column(), scope.bind(assignment.value())));
    positions = target.find(toColumns.stream().map(Dml.Assignment::column).toList());
    for (Dml.Assignment assignment : toColumns) {
      Column column = target.columns.get(positions.get(values.size()));
      requireUpdatable(target.table, column);
      target.writer.willAssign(column.id());
      values.add(
          assignment.value() instanceof Expression.Default
              ? target.shape.defaultValue(column)
              : target.shape.assignable(scope.bind(assignment.value()), column));
    }
    target.authorize(
        Surroundings.Access.UPDATE, positions.stream().map(target.columns::get).toList());
  }

  /** The new values of the current row. Variables are set first, as SQL Server does. */
  @Nullable Object[] apply(Row row) {
    if (!variables.isEmpty()) {
      variables.forEach(
          (name, value) ->
              surroundings.assign(name, new TypedValue(value.type(), value.evaluate())));
    }
    @Nullable Object[] changed = row.values().clone();
    for (int number = 0; number < values.size(); number++) {
      changed[positions.get(number)] = values.get(number).evaluate();
    }
    return changed;
  }

  private static boolean setsVariable(Dml.Assignment assignment) {
    return assignment.column().startsWith("@");
  }

  private static void requireUpdatable(Table table, Column column) {
    if (column.identity() != null) {
      throw new SqlError(8102, "Cannot update identity column '" + column.name() + "'.");
    }
    if (column.type().kind() == TypeKind.ROWVERSION) {
      throw new SqlError(272, "Cannot update a timestamp column.");
    }
    if (Shape.isStamped(column)) {
      throw new SqlError(
          13537,
          "Cannot update GENERATED ALWAYS columns in table '" + table.qualifiedName() + "'.");
    }
  }
}

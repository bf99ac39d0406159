package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** UNION, EXCEPT, INTERSECT and DISTINCT. For all of them NULL equals NULL. */
final class SetOperations {
  private SetOperations() {}

  static Query combine(Select.SetOperator operator, Query left, Query right) {
    requireSameWidth(left, right);
    List<ResultColumn> columns = new ArrayList<>();
    List<Bound> leftValues = new ArrayList<>();
    List<Bound> rightValues = new ArrayList<>();
    for (int position = 0; position < left.values().size(); position++) {
      Bound first = left.values().get(position);
      Bound second = right.values().get(position);
      SqlType type = Types.common(first.type(), second.type());
      columns.add(
          new ResultColumn(
              left.names().get(position), type, first.nullable() || second.nullable()));
      leftValues.add(first.as(type));
      rightValues.add(second.as(type));
    }
    Source source = new Source(Name.of(""), columns);
    Plan first = Plan.filling(source.slot, () -> left.plan().project(leftValues));
    Plan second = Plan.filling(source.slot, () -> right.plan().project(rightValues));
    Query query = Query.over(first, source);
    List<Bound> row = query.values();
    return query.withPlan(
        switch (operator) {
          case UNION_ALL -> concatenated(first, second);
          case UNION -> distinct(concatenated(first, second), row);
          case EXCEPT -> distinct(matching(first, second, row, false), row);
          case INTERSECT -> distinct(matching(first, second, row, true), row);
        });
  }

  static void requireSameWidth(Query left, Query right) {
    if (left.values().size() != right.values().size()) {
      throw new SqlError(
          205,
          "All queries combined using a UNION, INTERSECT or EXCEPT operator must have an equal"
              + " number of expressions in their target lists.");
    }
  }

  /** Keeps the first of the rows on which all the values are equal. */
  static Plan distinct(Plan input, List<Bound> values) {
    for (Bound value : values) {
      if (!value.type().kind().isComparable()) {
        throw new SqlError(
            421,
            "The %s data type cannot be selected as DISTINCT because it is not comparable."
                .formatted(value.type().kind().sqlName()));
      }
    }
    return () -> {
      Set<List<@Nullable Object>> seen = new HashSet<>();
      return keeping(input.open(), () -> seen.add(Bound.hashKey(values)));
    };
  }

  private static Plan matching(Plan first, Plan second, List<Bound> row, boolean wanted) {
    return () -> {
      Set<List<@Nullable Object>> others = new HashSet<>();
      for (Step step = second.open(); step.next(); ) {
        others.add(Bound.hashKey(row));
      }
      return keeping(first.open(), () -> others.contains(Bound.hashKey(row)) == wanted);
    };
  }

  private static Step keeping(Step rows, BooleanSupplier test) {
    return () -> {
      while (rows.next()) {
        if (test.getAsBoolean()) {
          return true;
        }
      }
      return false;
    };
  }

  private static Plan concatenated(Plan first, Plan second) {
    return () ->
        new Step() {
          private Step rows = first.open();
          private boolean onSecond;

          @Override
          public boolean next() {
            if (rows.next()) {
              return true;
            }
            if (onSecond) {
              return false;
            }
            onSecond = true;
            rows = second.open();
            return rows.next();
          }
        };
  }
}

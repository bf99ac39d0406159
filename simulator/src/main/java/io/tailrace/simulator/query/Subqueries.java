package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Binds queries inside expressions. One that refers to no outer column runs once. */
final class Subqueries {
  private Subqueries() {}

  static Bound scalar(Scope outer, Select select) {
    Scope scope = outer.nested();
    Query query = oneColumn(Selects.bind(scope, select));
    return Bound.of(
        query.columns().get(0).type(),
        select,
        scope.outerUses(),
        () -> {
          Cursor rows = query.open();
          @Nullable Object[] row = rows.next();
          if (row != null && rows.next() != null) {
            throw new SqlError(
                512,
                "Subquery returned more than 1 value. This is not permitted when the subquery"
                    + " follows =, !=, <, <= , >, >= or when the subquery is used as an"
                    + " expression.");
          }
          return row == null ? null : row[0];
        });
  }

  static Bound exists(Scope outer, Select select) {
    Scope scope = outer.nested();
    Plan plan = Selects.bind(scope, select).plan();
    return Bound.of(
        SqlType.BIT, List.of("EXISTS", select), scope.outerUses(), () -> plan.open().next());
  }

  static Bound in(Scope outer, Bound operand, Select select) {
    Scope scope = outer.nested();
    Query query = oneColumn(Selects.bind(scope, select));
    Bound value = query.values().get(0);
    SqlType type = Types.forComparison(operand.type(), value.type());
    List<Bound> candidate = List.of(Comparison.widen(value, type));
    Bound subject = Comparison.widen(operand, type);
    Bound keys =
        Bound.of(
            type,
            select,
            scope.outerUses(),
            () -> Conditions.keys(type, query.plan().project(candidate)));
    return Bound.of(
        SqlType.BIT,
        "IN",
        List.of(operand, keys),
        () -> Conditions.isAmong(subject, Conditions.asKeys(keys)));
  }

  private static Query oneColumn(Query query) {
    if (query.values().size() != 1) {
      throw new SqlError(
          116,
          "Only one expression can be specified in the select list when the subquery is not"
              + " introduced with EXISTS.");
    }
    return query;
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;

/** Binds a whole query: its WITH clause, its body, and OFFSET and FETCH. */
final class Selects {
  private Selects() {}

  static Query bind(Scope outer, Select select) {
    Scope scope = CommonTables.declare(outer, select.with());
    Query query =
        select.body() instanceof Select.Block block
            ? new BlockBinder(scope, block).bind(select.orderBy())
            : ordered(scope, bind(scope, select.body()), select.orderBy());
    return select.offset() == null
        ? query
        : query.withPlan(Limits.offset(scope, query.plan(), select.offset(), select.fetch()));
  }

  static Query bind(Scope scope, Select.Body body) {
    if (body instanceof Select.Block block) {
      return new BlockBinder(scope, block).bind(List.of());
    } else if (body instanceof Select.Nested nested) {
      return bind(scope, nested.select());
    }
    Select.SetOperation operation = (Select.SetOperation) body;
    return SetOperations.combine(
        operation.operator(), bind(scope, operation.left()), bind(scope, operation.right()));
  }

  /** The block whose INTO clause and assignments are those of the statement. */
  static Select.Block firstBlock(Select.Body body) {
    if (body instanceof Select.SetOperation operation) {
      return firstBlock(operation.left());
    }
    return body instanceof Select.Nested nested
        ? firstBlock(nested.select().body())
        : (Select.Block) body;
  }

  private static Query ordered(Scope scope, Query query, List<Select.Order> orders) {
    if (orders.isEmpty()) {
      return query;
    }
    Source source = new Source(Name.of(""), query.columns());
    Query rows = Query.over(Plan.filling(source.slot, query::open), source);
    SelectList list = new SelectList(rows.names(), rows.values());
    List<Bound> keys = new ArrayList<>();
    for (Select.Order order : orders) {
      Expression key =
          order.expression() instanceof Expression.ColumnReference reference
              ? new Expression.ColumnReference(List.of(reference.column()))
              : order.expression();
      int position = list.find(scope.context(), key);
      if (position < 0) {
        throw new SqlError(
            104,
            "ORDER BY items must appear in the select list if the statement contains a UNION,"
                + " INTERSECT or EXCEPT operator.");
      }
      keys.add(rows.values().get(position));
    }
    return rows.withPlan(Ordering.of(keys, orders).sorted(rows.plan(), List.of(source.slot)));
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** The bound items of a select list or an OUTPUT clause. */
record SelectList(List<String> names, List<Bound> values) {
  static SelectList bind(Scope scope, List<Select.Item> items) {
    SelectList list = new SelectList(new ArrayList<>(), new ArrayList<>());
    for (Select.Item item : items) {
      if (item instanceof Select.Star star) {
        list.addAll(scope, star.qualifier());
      } else if (item instanceof Select.Value value) {
        Bound bound = scope.bind(value.expression());
        list.add(name(value, bound), bound);
      } else {
        Select.Assign assign = (Select.Assign) item;
        if (!scope.context().assigns(assign.variable())) {
          throw new SqlError(102, 15, 1, "Incorrect syntax near '='.");
        }
        list.add("", scope.bind(assign.expression()));
      }
    }
    return list;
  }

  /** The item that an ORDER BY key names by its position or its name, or -1. */
  int find(Context context, Expression key) {
    if (key instanceof Expression.Literal literal) {
      if (literal.kind() != Expression.LiteralKind.INTEGER) {
        throw new SqlError(408, "A constant expression was encountered in the ORDER BY list.");
      }
      BigInteger number = new BigInteger(literal.text());
      if (number.signum() == 0 || number.compareTo(BigInteger.valueOf(values.size())) > 0) {
        throw new SqlError(
            108,
            "The ORDER BY position number "
                + number
                + " is out of range of the number of items in the select list.");
      }
      return number.intValue() - 1;
    }
    int found = -1;
    if (key instanceof Expression.ColumnReference reference && reference.parts().size() == 1) {
      for (int position = 0; position < names.size(); position++) {
        if (context.sameName(names.get(position), reference.column())) {
          if (found >= 0) {
            throw new SqlError(209, "Ambiguous column name '" + reference.column() + "'.");
          }
          found = position;
        }
      }
    }
    return found;
  }

  private static String name(Select.Value item, Bound value) {
    if (item.alias() != null) {
      return item.alias();
    }
    return item.expression() instanceof Expression.ColumnReference reference
            && value.operator() instanceof Bound.Field
        ? reference.column()
        : "";
  }

  private void add(String name, Bound value) {
    names.add(name);
    values.add(value);
  }

  private void addAll(Scope scope, List<String> qualifier) {
    List<Source> sources =
        scope.sources().stream()
            .filter(source -> source.answersTo(scope.context(), qualifier))
            .toList();
    if (sources.isEmpty()) {
      throw qualifier.isEmpty()
          ? new SqlError(263, "Must specify table to select from.")
          : new SqlError(
              107,
              15,
              1,
              "The column prefix '%s' does not match with a table name or alias name used in the query."
                  .formatted(String.join(".", qualifier)));
    }
    for (Source source : sources) {
      for (int position = 0; position < source.columns.size(); position++) {
        if (!source.isHidden(position)) {
          add(source.columns.get(position).name(), source.field(position));
        }
      }
    }
  }
}

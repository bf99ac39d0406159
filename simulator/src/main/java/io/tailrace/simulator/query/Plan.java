package io.tailrace.simulator.query;

import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A way to walk rows. It can be opened again, as for each row of an outer query. */
@FunctionalInterface
interface Plan {
  /** The one empty row of a SELECT without FROM. */
  Plan ONE_ROW =
      () -> {
        boolean[] taken = {false};
        return () -> {
          boolean first = !taken[0];
          taken[0] = true;
          return first;
        };
      };

  Step open();

  /** Puts each row of a cursor into a slot. */
  static Plan filling(Slot slot, Supplier<Cursor> rows) {
    return () -> {
      Cursor cursor = rows.get();
      return () -> {
        @Nullable Object[] row = cursor.next();
        if (row != null) {
          slot.values = row;
        }
        return row != null;
      };
    };
  }

  /** Gives again what was saved from the slots. */
  static Step replay(List<Slot> slots, List<Object[]> saved) {
    Iterator<Object[]> rows = saved.iterator();
    return () -> {
      boolean more = rows.hasNext();
      if (more) {
        Slot.restore(slots, rows.next());
      }
      return more;
    };
  }

  /** Keeps the rows for which all the conditions are true. */
  default Plan where(List<Bound> conditions) {
    if (conditions.isEmpty()) {
      return this;
    }
    List<Bound> constants = conditions.stream().filter(test -> test.slots().isEmpty()).toList();
    Bound[] tests =
        conditions.stream().filter(test -> !test.slots().isEmpty()).toArray(Bound[]::new);
    return () -> {
      // WHERE 1 = 0 must neither read the table nor wait for its rows.
      for (Bound constant : constants) {
        if (!constant.isTrue()) {
          return Step.EMPTY;
        }
      }
      Step input = open();
      return () -> {
        while (input.next()) {
          int passed = 0;
          while (passed < tests.length && tests[passed].isTrue()) {
            passed++;
          }
          if (passed == tests.length) {
            return true;
          }
        }
        return false;
      };
    };
  }

  /** Evaluates the expressions for each row. */
  default Cursor project(List<Bound> expressions) {
    Step input = open();
    return () -> input.next() ? Bound.evaluateAll(expressions) : null;
  }
}

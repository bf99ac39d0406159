package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** TOP, OFFSET and FETCH. None of them reads a row more than it must, for that could block. */
final class Limits {
  private Limits() {}

  static Plan top(Scope scope, Plan input, List<Slot> slots, Select.Top top, Ordering order) {
    if (top.withTies() && order.keys().isEmpty()) {
      throw new SqlError(
          1062,
          15,
          1,
          "The TOP N WITH TIES clause is not allowed without a corresponding ORDER BY clause.");
    }
    Bound count = scope.seeing(List.of()).bind(top.count());
    Ordering ties = top.withTies() ? order : null;
    if (top.percent()) {
      Bound percent = count.as(SqlType.FLOAT);
      return () -> {
        if (!(percent.evaluate() instanceof Double share) || share < 0 || share > 100) {
          throw new SqlError(1031, 15, 1, "Percent values must be between 0 and 100.");
        }
        List<Object[]> rows = new ArrayList<>();
        for (Step step = input.open(); step.next(); ) {
          rows.add(Slot.save(slots));
        }
        return first(Plan.replay(slots, rows), (long) Math.ceil(rows.size() * share / 100), ties);
      };
    }
    Bound rowCount = whole(count, 1060, "TOP or FETCH");
    return () -> {
      if (!(rowCount.evaluate() instanceof Long limit)) {
        throw new SqlError(1014, 15, 1, "A TOP or FETCH clause contains an invalid value.");
      }
      if (limit < 0) {
        throw new SqlError(127, 15, 1, "A TOP N or FETCH rows value may not be negative.");
      }
      return limit == 0 ? Step.EMPTY : first(input.open(), limit, ties);
    };
  }

  static Plan offset(Scope scope, Plan input, Expression offset, @Nullable Expression fetch) {
    Bound skipped = whole(scope.bind(offset), 10743, "OFFSET");
    Bound taken =
        fetch == null
            ? Bound.literal(new TypedValue(SqlType.BIGINT, Long.MAX_VALUE))
            : whole(scope.bind(fetch), 1060, "TOP or FETCH");
    return () -> {
      if (!(skipped.evaluate() instanceof Long skip) || skip < 0) {
        throw new SqlError(
            10742, 15, 1, "The offset specified in a OFFSET clause may not be negative.");
      }
      if (!(taken.evaluate() instanceof Long limit) || limit <= 0) {
        throw new SqlError(
            10744,
            15,
            1,
            "The number of rows provided for a FETCH clause must be greater then zero.");
      }
      Step rows = input.open();
      for (long row = 0; row < skip; row++) {
        if (!rows.next()) {
          return Step.EMPTY;
        }
      }
      return first(rows, limit, null);
    };
  }

  private static Bound whole(Bound count, int errorNumber, String clause) {
    TypeKind kind = count.type().kind();
    if (!kind.isInteger() && !(kind.isDecimal() && count.type().scale() == 0)) {
      throw new SqlError(
          errorNumber,
          15,
          1,
          "The number of rows provided for a " + clause + " clause must be an integer.");
    }
    return count.as(SqlType.BIGINT);
  }

  private static Step first(Step rows, long limit, @Nullable Ordering ties) {
    return new Step() {
      private long given;
      private @Nullable Object @Nullable [] lastKey;

      @Override
      public boolean next() {
        if (given == limit) {
          return ties != null
              && lastKey != null
              && rows.next()
              && ties.compare(lastKey, Bound.evaluateAll(ties.keys())) == 0;
        }
        boolean more = rows.next();
        if (++given == limit && more && ties != null) {
          lastKey = Bound.evaluateAll(ties.keys());
        }
        return more;
      }
    };
  }
}

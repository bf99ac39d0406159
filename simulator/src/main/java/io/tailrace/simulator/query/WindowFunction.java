package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypedValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A function bound under an OVER clause. */
record WindowFunction(String name, SqlType type, List<Bound> operands, Body body) {
  /** Gives one result for each row of a partition. */
  @FunctionalInterface
  interface Body {
    @Nullable Object[] compute(Partition partition);
  }

  @FunctionalInterface
  private interface PerRow {
    @Nullable Object compute(Partition partition, int row);
  }

  private static final Map<String, List<Integer>> ARGUMENT_COUNTS =
      Map.of(
          "ROW_NUMBER", List.of(0),
          "RANK", List.of(0),
          "DENSE_RANK", List.of(0),
          "NTILE", List.of(1),
          "LAG", List.of(1, 2, 3),
          "LEAD", List.of(1, 2, 3),
          "FIRST_VALUE", List.of(1),
          "LAST_VALUE", List.of(1));

  static boolean exists(String name) {
    return ARGUMENT_COUNTS.containsKey(name);
  }

  static WindowFunction bind(Scope scope, String name, Expression.Call call) {
    Expression.Window window = requireNonNull(call.over());
    // Without an order all rows are peers, so this frame is the whole partition.
    Expression.Frame frame =
        window.frame() == null ? new Expression.Frame(false, Long.MIN_VALUE, 0) : window.frame();
    if (Aggregate.exists(name)) {
      if (call.distinct()) {
        throw new SqlError(10759, 15, 1, "Use of DISTINCT is not allowed with the OVER clause.");
      }
      Aggregate aggregate = Aggregate.bind(scope, name, call);
      return new WindowFunction(
          name, aggregate.type(), aggregate.operands(), rows -> aggregate(aggregate, frame, rows));
    }
    List<Integer> counts = ARGUMENT_COUNTS.get(name);
    if (counts == null) {
      throw SqlError.notImplemented(call.name() + " with an OVER clause");
    }
    if (window.orderBy().isEmpty()) {
      throw new SqlError(
          4112, 15, 1, "The function '" + name + "' must have an OVER clause with ORDER BY.");
    }
    List<Bound> operands = scope.bind(call.arguments());
    if (!counts.contains(operands.size())) {
      throw Errors.argumentCount(name, counts.get(0));
    }
    Body body =
        switch (name) {
          case "ROW_NUMBER" -> each((rows, row) -> row + 1L);
          case "RANK" -> each((rows, row) -> rows.firstPeer(row) + 1L);
          case "DENSE_RANK" -> WindowFunction::denseRanks;
          case "NTILE" -> tiles(operands.get(0).as(SqlType.BIGINT));
          case "LAG", "LEAD" -> neighbour(operands, name.equals("LAG") ? -1 : 1);
          default -> edge(operands.get(0), frame, name.equals("FIRST_VALUE"));
        };
    boolean ranks = operands.isEmpty() || name.equals("NTILE");
    return new WindowFunction(
        name, ranks ? SqlType.BIGINT : operands.get(0).type(), operands, body);
  }

  private static Body each(PerRow function) {
    return partition -> {
      @Nullable Object[] results = new Object[partition.size()];
      for (int row = 0; row < results.length; row++) {
        results[row] = function.compute(partition, row);
      }
      return results;
    };
  }

  private static Object[] denseRanks(Partition partition) {
    Object[] results = new Object[partition.size()];
    long rank = 0;
    for (int row = 0; row < results.length; row++) {
      rank += partition.firstPeer(row) == row ? 1 : 0;
      results[row] = rank;
    }
    return results;
  }

  /** The first tiles each take one of the rows that are left over. */
  private static Body tiles(Bound tileCount) {
    return each(
        (partition, row) -> {
          if (!(tileCount.evaluate() instanceof Long count) || count <= 0) {
            throw new SqlError(
                4116,
                15,
                1,
                "The function 'ntile' takes only a positive int or bigint expression as its"
                    + " input.");
          }
          long small = partition.size() / count;
          long largeTiles = partition.size() % count;
          long inLargeTiles = largeTiles * (small + 1);
          return 1
              + (row < inLargeTiles
                  ? row / (small + 1)
                  : largeTiles + (row - inLargeTiles) / small);
        });
  }

  private static Body neighbour(List<Bound> operands, int direction) {
    Bound value = operands.get(0);
    Bound offset =
        operands.size() > 1
            ? operands.get(1).as(SqlType.BIGINT)
            : Bound.literal(new TypedValue(SqlType.BIGINT, 1L));
    Bound fallback = operands.size() > 2 ? operands.get(2).as(value.type()) : Expressions.NULL;
    return each(
        (partition, row) -> {
          if (!(partition.evaluate(offset, row) instanceof Long distance)) {
            return null;
          }
          if (distance < 0) {
            throw new SqlError(
                8730, "Offset parameter for Lag and Lead functions cannot be a negative value.");
          }
          long other = row + direction * distance;
          return other < 0 || other >= partition.size()
              ? fallback.evaluate()
              : partition.evaluate(value, (int) other);
        });
  }

  private static Body edge(Bound value, Expression.Frame frame, boolean first) {
    return each(
        (partition, row) -> {
          int start = partition.frameStart(frame, row);
          int end = partition.frameEnd(frame, row);
          return start >= end ? null : partition.evaluate(value, first ? start : end - 1);
        });
  }

  /** While the frame keeps its start, each row adds only what is new in it. */
  private static @Nullable Object[] aggregate(
      Aggregate aggregate, Expression.Frame frame, Partition partition) {
    @Nullable Object[] results = new Object[partition.size()];
    Aggregate.Accumulator accumulator = aggregate.start();
    int start = 0;
    int next = 0;
    for (int row = 0; row < results.length; row++) {
      if (partition.frameStart(frame, row) != start) {
        start = partition.frameStart(frame, row);
        next = start;
        accumulator = aggregate.start();
      }
      for (; next < partition.frameEnd(frame, row); next++) {
        partition.moveTo(next);
        Object value = aggregate.input();
        if (value != null) {
          accumulator.add(value);
        }
      }
      results[row] = accumulator.result();
    }
    return results;
  }
}

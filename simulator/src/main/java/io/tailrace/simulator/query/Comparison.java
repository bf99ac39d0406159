package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Values;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operator of a comparison, whose operands are kept as written and meet in {@code type}. */
record Comparison(Expression.ComparisonOperator operator, SqlType type) {
  static Bound bind(Expression.ComparisonOperator operator, Bound left, Bound right) {
    Comparison comparison =
        new Comparison(operator, Types.forComparison(left.type(), right.type()));
    Bound first = widen(left, comparison.type);
    Bound second = widen(right, comparison.type);
    Comparator<@Nullable Object> order = Values.comparator(comparison.type);
    return Bound.of(
        SqlType.BIT,
        comparison,
        List.of(left, right),
        () -> {
          Object one = first.evaluate();
          Object other = second.evaluate();
          return (one == null || other == null)
              ? null
              : comparison.holds(order.compare(one, other));
        });
  }

  /** The operand in the type of a comparison. */
  static Bound widen(Bound operand, SqlType type) {
    if (!needsConversion(operand.type(), type)) {
      return new Bound(
          type,
          operand.nullable(),
          operand.operator(),
          operand.operands(),
          operand.slots(),
          operand.evaluator());
    }
    return operand.as(type);
  }

  static boolean needsConversion(SqlType from, SqlType to) {
    return from.kind() != to.kind()
        && !(from.kind().isText() && to.kind().isText())
        && !(from.kind().isBinary() && to.kind().isBinary());
  }

  /** The same test with its operands swapped. */
  Comparison mirrored() {
    return new Comparison(
        switch (operator) {
          case EQUAL, NOT_EQUAL -> operator;
          case LESS -> Expression.ComparisonOperator.GREATER;
          case LESS_OR_EQUAL -> Expression.ComparisonOperator.GREATER_OR_EQUAL;
          case GREATER -> Expression.ComparisonOperator.LESS;
          case GREATER_OR_EQUAL -> Expression.ComparisonOperator.LESS_OR_EQUAL;
        },
        type);
  }

  boolean holds(int order) {
    return switch (operator) {
      case EQUAL -> order == 0;
      case NOT_EQUAL -> order != 0;
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
    };
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A comparison, turned so that one source is alone on the left.
 *
 * @param own reads that source and nothing else
 * @param others do not read it; there is more than one only for IN
 */
record Restriction(Bound condition, Comparison comparison, Bound own, List<Bound> others) {
  static List<Restriction> on(Slot slot, List<Bound> conditions) {
    List<Restriction> found = new ArrayList<>();
    for (Bound condition : conditions) {
      List<Bound> operands = condition.operands();
      if (condition.operator() instanceof Comparison comparison) {
        Bound left = operands.get(0);
        Bound right = operands.get(1);
        found.add(new Restriction(condition, comparison, left, List.of(right)));
        found.add(new Restriction(condition, comparison.mirrored(), right, List.of(left)));
      } else if (condition.operator() instanceof Conditions.Membership membership) {
        Comparison equal = new Comparison(Expression.ComparisonOperator.EQUAL, membership.type());
        found.add(
            new Restriction(
                condition, equal, operands.get(0), operands.subList(1, operands.size())));
      }
    }
    found.removeIf(
        restriction ->
            restriction.condition.isVolatile()
                || !restriction.own.slots().equals(Set.of(slot))
                || Bound.slotsOf(restriction.others).contains(slot));
    return found;
  }

  boolean isEquality() {
    return comparison.operator() == Expression.ComparisonOperator.EQUAL && others.size() == 1;
  }

  /** Whether the values compared with come from another source's rows. */
  boolean isCorrelated() {
    return !Bound.slotsOf(others).isEmpty();
  }
}

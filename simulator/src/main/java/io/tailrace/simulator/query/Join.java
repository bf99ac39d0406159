package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.From;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join, run as nested loops in the order written. The inner side seeks in an index, or in a hash
 * table that it builds once.
 */
record Join(From.JoinKind kind, Node left, Node right, List<Bound> on) implements Node {
  @Override
  public List<Source> sources() {
    return concatenate(left.sources(), right.sources());
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    return switch (kind) {
      case INNER, CROSS, CROSS_APPLY -> inner(concatenate(on, conditions), wanted, repeated);
      case LEFT, OUTER_APPLY -> outer(left, right, conditions, wanted, repeated);
      case RIGHT -> outer(right, left, conditions, wanted, repeated);
      case FULL -> new Planned(full(repeated).where(conditions), false);
    };
  }

  static <T> List<T> concatenate(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }

  private Planned inner(List<Bound> conditions, Ordering wanted, boolean repeated) {
    Planned first = left.plan(select(conditions, right, false), wanted, repeated);
    Plan second = right.plan(select(conditions, right, true), Ordering.NONE, true).plan();
    return new Planned(loops(first.plan(), second, List.of()), first.ordered());
  }

  private Planned outer(
      Node kept, Node optional, List<Bound> conditions, Ordering wanted, boolean repeated) {
    Planned first = kept.plan(select(conditions, optional, false), wanted, repeated);
    Plan second = optional.plan(on, Ordering.NONE, true).plan();
    Plan joined = loops(first.plan(), second, optional.slots());
    return new Planned(joined.where(select(conditions, optional, true)), first.ordered());
  }

  /** A left join, and then the rows of the right side that have no partner. */
  private Plan full(boolean repeated) {
    Plan leftJoin = outer(left, right, List.of(), Ordering.NONE, repeated).plan();
    Plan rightRows = right.plan(List.of(), Ordering.NONE, repeated).plan();
    Plan partners = left.plan(on, Ordering.NONE, true).plan();
    List<Slot> leftSlots = left.slots();
    return () ->
        new Step() {
          private final Step joined = leftJoin.open();
          private @Nullable Step rest;

          @Override
          public boolean next() {
            if (rest == null) {
              if (joined.next()) {
                return true;
              }
              rest = rightRows.open();
            }
            while (rest.next()) {
              if (!partners.open().next()) {
                leftSlots.forEach(Slot::clear);
                return true;
              }
            }
            return false;
          }
        };
  }

  /** The conditions that must wait for a side's rows, or those that need not. */
  private static List<Bound> select(List<Bound> conditions, Node side, boolean waiting) {
    List<Slot> slots = side.slots();
    return conditions.stream()
        .filter(condition -> (condition.reads(slots) || condition.isVolatile()) == waiting)
        .toList();
  }

  /** With {@code optional} slots, an outer row that has no partner is given with those cleared. */
  private static Plan loops(Plan outer, Plan inner, List<Slot> optional) {
    return () ->
        new Step() {
          private final Step outerRows = outer.open();
          private Step innerRows = Step.EMPTY;

          @Override
          public boolean next() {
            if (innerRows.next()) {
              return true;
            }
            while (outerRows.next()) {
              innerRows = inner.open();
              if (innerRows.next()) {
                return true;
              }
              if (!optional.isEmpty()) {
                innerRows = Step.EMPTY;
                optional.forEach(Slot::clear);
                return true;
              }
            }
            return false;
          }
        };
  }
}

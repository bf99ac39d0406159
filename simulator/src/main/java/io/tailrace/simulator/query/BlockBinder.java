package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Binds one SELECT ... FROM block, and stacks its clauses in the order in which they apply. */
final class BlockBinder {
  private final Scope outer;
  private final Select.Block block;
  private final Node from;
  private final List<Bound> where;
  private final Grouping grouping;
  private final List<Bound> having;
  private final Windows windows = new Windows();
  private final Scope scope;

  BlockBinder(Scope outer, Select.Block block) {
    this(outer, block, new Sources(outer));
  }

  BlockBinder(Scope outer, Select.Block block, Sources sources) {
    this.outer = outer;
    this.block = block;
    from = sources.bind(block.from());
    Scope rows = outer.seeing(from.sources());
    where = Conditions.conjuncts(rows, block.where());
    grouping = new Grouping(from.slots(), rows.bind(block.groupBy()));
    having = Conditions.conjuncts(rows.allowing(grouping, null), block.having());
    scope = rows.allowing(grouping, windows);
  }

  /** Known once the select list is bound. */
  boolean isGrouped() {
    return grouping.isUsed() || !having.isEmpty();
  }

  /** Whether each result depends on one row of FROM alone. Known once the select list is bound. */
  boolean takesRowsOneByOne() {
    return !isGrouped() && !windows.isUsed() && !block.distinct() && block.top() == null;
  }

  /** The rows of FROM that pass WHERE and more conditions. */
  Node.Planned rows(List<Bound> conditions, Ordering wanted) {
    return from.plan(Join.concatenate(where, conditions), wanted, false);
  }

  Query bind(List<Select.Order> orders) {
    SelectList list = SelectList.bind(scope, block.items());
    List<Bound> values = list.values();
    List<Bound> keys = new ArrayList<>();
    for (Select.Order order : orders) {
      int position = list.find(scope.context(), order.expression());
      keys.add(position >= 0 ? values.get(position) : scope.bind(order.expression()));
    }
    Ordering ordering = Ordering.of(keys, orders);
    List<Slot> slots = new ArrayList<>(from.slots());
    boolean ordered = ordering.isConstant();
    Plan plan;
    if (isGrouped()) {
      values.forEach(value -> grouping.requireGrouped(value, 8120, "select list"));
      having.forEach(condition -> grouping.requireGrouped(condition, 8121, "HAVING clause"));
      keys.forEach(key -> grouping.requireGrouped(key, 8127, "ORDER BY clause"));
      plan = grouping.plan(from, where).where(having);
      slots.add(grouping.slot);
    } else {
      Node.Planned planned = from.plan(where, windows.isUsed() ? Ordering.NONE : ordering, false);
      plan = planned.plan();
      ordered |= planned.ordered() && !windows.isUsed();
    }
    if (windows.isUsed()) {
      plan = windows.plan(plan, List.copyOf(slots));
      slots.add(windows.slot);
    }
    // What DISTINCT and ORDER BY see of NEWID() must be what the client sees.
    boolean assigns = block.items().get(0) instanceof Select.Assign;
    if (!assigns && (block.distinct() || !ordered)) {
      plan = pinVolatile(plan, values, keys, slots);
      ordering = Ordering.of(keys, orders);
    }
    if (block.distinct()) {
      requireSelected(keys, values);
      plan = SetOperations.distinct(plan, values);
    }
    if (!ordered) {
      plan = ordering.sorted(plan, slots);
    }
    if (block.top() != null) {
      plan = Limits.top(outer, plan, slots, block.top(), ordering);
    }
    return new Query(plan, list.names(), values);
  }

  /** Evaluates the volatile items once per row, and makes both lists read the results. */
  private static Plan pinVolatile(
      Plan input, List<Bound> values, List<Bound> keys, List<Slot> slots) {
    List<Bound> unstable = values.stream().filter(Bound::isVolatile).toList();
    if (unstable.isEmpty()) {
      return input;
    }
    Slot slot = new Slot(unstable.size());
    slots.add(slot);
    UnaryOperator<Bound> pinned =
        value ->
            unstable.contains(value)
                ? Bound.field(slot, unstable.indexOf(value), value.type(), true, "")
                : value;
    values.replaceAll(pinned);
    keys.replaceAll(pinned);
    return Plan.filling(slot, () -> input.project(unstable));
  }

  private static void requireSelected(List<Bound> keys, List<Bound> values) {
    for (Bound key : keys) {
      if (values.stream().noneMatch(key::sameAs)) {
        throw new SqlError(
            145,
            15,
            1,
            "ORDER BY items must appear in the select list if SELECT DISTINCT is specified.");
      }
    }
  }
}

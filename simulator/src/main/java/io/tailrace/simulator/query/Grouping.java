package io.tailrace.simulator.query;

import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The GROUP BY clause and the aggregates of one block. For each group it puts the first input row
 * back into the input slots, so that grouped expressions need no rewriting.
 */
final class Grouping {
  /** Holds the results of the aggregates. */
  final Slot slot = new Slot(0);

  private final List<Slot> input;
  private final List<Bound> keys;
  private final List<Aggregate> aggregates = new ArrayList<>();
  private final List<Bound> calls = new ArrayList<>();

  private static final class Group {
    final Object[] firstRow;
    final List<Aggregate.Accumulator> accumulators;

    Group(Object[] firstRow, List<Aggregate> aggregates) {
      this.firstRow = firstRow;
      accumulators = aggregates.stream().map(Aggregate::start).toList();
    }
  }

  Grouping(List<Slot> input, List<Bound> keys) {
    this.input = input;
    this.keys = keys;
    for (Bound key : keys) {
      Errors.requireComparable(key.type());
      if (!key.reads(input)) {
        throw new SqlError(
            164,
            15,
            1,
            "Each GROUP BY expression must contain at least one column that is not an outer"
                + " reference.");
      }
    }
  }

  boolean isUsed() {
    return !keys.isEmpty() || !aggregates.isEmpty();
  }

  /** The expression that gives the aggregate's result. */
  Bound add(Aggregate aggregate) {
    Bound call =
        Bound.of(
            aggregate.type(),
            List.of(aggregate.name(), aggregate.distinct()),
            aggregate.operands(),
            () -> null);
    int position = 0;
    while (position < calls.size() && !calls.get(position).sameAs(call)) {
      position++;
    }
    if (position == calls.size()) {
      calls.add(call);
      aggregates.add(aggregate);
    }
    return Bound.field(slot, position, aggregate.type(), aggregate.nullable(), aggregate.name());
  }

  /** Refuses an expression that can differ between the rows of a group. */
  void requireGrouped(Bound expression, int errorNumber, String clause) {
    if (keys.stream().anyMatch(expression::sameAs)) {
      return;
    }
    if (expression.operator() instanceof Bound.Field field && input.contains(field.slot())) {
      throw new SqlError(
          errorNumber,
          "Column '"
              + field.description()
              + "' is invalid in the "
              + clause
              + " because it is not contained in either an aggregate function or the GROUP BY"
              + " clause.");
    }
    expression.operands().forEach(operand -> requireGrouped(operand, errorNumber, clause));
  }

  Plan plan(Node from, List<Bound> conditions) {
    Plan extremes = extremes(from, conditions);
    if (extremes != null) {
      return extremes;
    }
    Plan rows = from.plan(conditions, Ordering.NONE, false).plan();
    return () -> {
      Iterator<Group> groups = collect(rows.open()).iterator();
      return () -> {
        if (!groups.hasNext()) {
          return false;
        }
        Group group = groups.next();
        Slot.restore(input, group.firstRow);
        slot.values = group.accumulators.stream().map(Aggregate.Accumulator::result).toArray();
        return true;
      };
    };
  }

  private Collection<Group> collect(Step rows) {
    Map<List<@Nullable Object>, Group> groups = new LinkedHashMap<>();
    Group whole = keys.isEmpty() ? new Group(new Object[0], aggregates) : null;
    while (rows.next()) {
      Group group =
          whole != null
              ? whole
              : groups.computeIfAbsent(
                  Bound.hashKey(keys), key -> new Group(Slot.save(input), aggregates));
      for (int number = 0; number < aggregates.size(); number++) {
        Object value = aggregates.get(number).input();
        if (value != null) {
          group.accumulators.get(number).add(value);
        }
      }
    }
    return whole != null ? List.of(whole) : groups.values();
  }

  /** Reads each MIN and MAX from the end of an index, if there is nothing else to work out. */
  private @Nullable Plan extremes(Node from, List<Bound> conditions) {
    if (!keys.isEmpty() || aggregates.isEmpty()) {
      return null;
    }
    List<Plan> plans = new ArrayList<>();
    for (Aggregate aggregate : aggregates) {
      boolean greatest = aggregate.name().equals("MAX");
      if (!greatest && !aggregate.name().equals("MIN")) {
        return null;
      }
      Node.Planned planned =
          from.plan(conditions, new Ordering(aggregate.operands(), List.of(greatest)), false);
      if (!planned.ordered()) {
        return null;
      }
      plans.add(planned.plan());
    }
    return () -> {
      @Nullable Object[] results = new Object[plans.size()];
      for (int number = 0; number < results.length; number++) {
        Step rows = plans.get(number).open();
        while (results[number] == null && rows.next()) {
          results[number] = aggregates.get(number).input();
        }
      }
      slot.values = results;
      return Plan.ONE_ROW.open();
    };
  }
}

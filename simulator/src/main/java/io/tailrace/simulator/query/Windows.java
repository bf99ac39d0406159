package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.syntax.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The window functions of one block. Rows come out in the order of the last window. */
final class Windows {
  /** Holds the results of the functions. */
  final Slot slot = new Slot(0);

  private record Call(
      WindowFunction function, Ordering partition, Ordering order, Bound result, Object form) {}

  private final List<Call> calls = new ArrayList<>();

  boolean isUsed() {
    return !calls.isEmpty();
  }

  /** The expression that gives the function's result. */
  Bound add(Scope scope, String name, Expression.Call call) {
    for (Call earlier : calls) {
      if (earlier.form().equals(call)) {
        return earlier.result();
      }
    }
    Expression.Window window = requireNonNull(call.over());
    List<Bound> partitionKeys = scope.bind(window.partitionBy());
    Ordering partition =
        new Ordering(partitionKeys, Collections.nCopies(partitionKeys.size(), false));
    Ordering order = Ordering.bind(scope, window.orderBy());
    WindowFunction function = WindowFunction.bind(scope, name, call);
    List<Bound> operands = new ArrayList<>(function.operands());
    operands.addAll(partitionKeys);
    operands.addAll(order.keys());
    int position = calls.size();
    Bound result =
        new Bound(function.type(), true, call, operands, Set.of(slot), () -> slot.values[position]);
    calls.add(new Call(function, partition, order, result, call));
    return result;
  }

  Plan plan(Plan input, List<Slot> slots) {
    if (calls.size() == 1 && onlyCounts(calls.get(0))) {
      return numbered(input);
    }
    List<Slot> all = new ArrayList<>(slots);
    all.add(slot);
    return () -> {
      List<Object[]> rows = new ArrayList<>();
      for (Step step = input.open(); step.next(); ) {
        slot.values = new Object[calls.size()];
        rows.add(Slot.save(all));
      }
      for (int position = 0; position < calls.size(); position++) {
        rows = compute(position, all, rows);
      }
      return Plan.replay(all, rows);
    };
  }

  private static boolean onlyCounts(Call call) {
    return call.function().name().equals("ROW_NUMBER")
        && call.partition().isConstant()
        && call.order().isConstant();
  }

  /** Streams, so that TOP can end the usual way of making numbers from a huge cross join. */
  private Plan numbered(Plan input) {
    return () -> {
      Step step = input.open();
      long[] count = {0};
      return () -> {
        slot.values = new Object[] {++count[0]};
        return step.next();
      };
    };
  }

  private List<Object[]> compute(int position, List<Slot> slots, List<Object[]> rows) {
    Call call = calls.get(position);
    List<Ordering.Keyed<Ordering.Keyed<Object[]>>> keyed = new ArrayList<>(rows.size());
    for (Object[] row : rows) {
      Slot.restore(slots, row);
      keyed.add(call.partition().keyed(call.order().keyed(row)));
    }
    keyed.sort(
        (left, right) -> {
          int order = call.partition().compare(left.key(), right.key());
          return order != 0 ? order : call.order().compare(left.item().key(), right.item().key());
        });
    List<Ordering.Keyed<Object[]>> sorted = keyed.stream().map(Ordering.Keyed::item).toList();
    int start = 0;
    for (int end = 1; end <= keyed.size(); end++) {
      if (end == keyed.size()
          || call.partition().compare(keyed.get(start).key(), keyed.get(end).key()) != 0) {
        Partition partition = new Partition(slots, sorted.subList(start, end), call.order());
        @Nullable Object[] results = call.function().body().compute(partition);
        for (int row = 0; row < results.length; row++) {
          partition.moveTo(row);
          slot.values[position] = results[row];
        }
        start = end;
      }
    }
    return sorted.stream().map(Ordering.Keyed::item).toList();
  }
}

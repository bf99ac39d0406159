package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of an ORDER BY. */
final class Ordering {
  static final Ordering NONE = new Ordering(List.of(), List.of());

  /** Something to sort, with the values that the keys had when it was seen. */
  @SuppressWarnings("ArrayRecordComponent") // It is compared only through an Ordering.
  record Keyed<T>(@Nullable Object[] key, T item) {}

  private final List<Bound> keys;
  private final List<Boolean> descending;
  private final List<Comparator<@Nullable Object>> comparators = new ArrayList<>();

  Ordering(List<Bound> keys, List<Boolean> descending) {
    this.keys = keys;
    this.descending = descending;
    for (int number = 0; number < keys.size(); number++) {
      Errors.requireComparable(keys.get(number).type());
      Comparator<@Nullable Object> order = Values.comparator(keys.get(number).type());
      comparators.add(descending.get(number) ? order.reversed() : order);
    }
  }

  static Ordering bind(Scope scope, List<Select.Order> orders) {
    return of(orders.stream().map(order -> scope.bind(order.expression())).toList(), orders);
  }

  static Ordering of(List<Bound> keys, List<Select.Order> orders) {
    return new Ordering(keys, orders.stream().map(Select.Order::descending).toList());
  }

  List<Bound> keys() {
    return keys;
  }

  /** The same directions, for other keys. */
  Ordering withKeys(List<Bound> others) {
    return new Ordering(others, descending);
  }

  boolean isDescending(int key) {
    return descending.get(key);
  }

  /** Whether any order of rows will do. */
  boolean isConstant() {
    return Bound.slotsOf(keys).isEmpty();
  }

  int compare(@Nullable Object[] left, @Nullable Object[] right) {
    for (int key = 0; key < left.length; key++) {
      int order = comparators.get(key).compare(left[key], right[key]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  <T> Keyed<T> keyed(T item) {
    return new Keyed<>(Bound.evaluateAll(keys), item);
  }

  /** Sorts the list in place, and gives its items. */
  <T> List<T> sort(List<Keyed<T>> rows) {
    rows.sort((left, right) -> compare(left.key(), right.key()));
    return rows.stream().map(Keyed::item).toList();
  }

  /** Sorts the rows that a plan puts into these slots. */
  Plan sorted(Plan input, List<Slot> slots) {
    return () -> {
      List<Keyed<Object[]>> rows = new ArrayList<>();
      for (Step step = input.open(); step.next(); ) {
        rows.add(keyed(Slot.save(slots)));
      }
      return Plan.replay(slots, sort(rows));
    };
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a source once, and from then on finds its rows in a hash table. */
final class Spool implements Plan {
  private final Slot slot;
  private final Plan input;
  private final List<Bound> ownKeys = new ArrayList<>();
  private final List<Bound> probeKeys = new ArrayList<>();
  private @Nullable Map<List<@Nullable Object>, List<Object>> rowsByKey;

  private Spool(Slot slot, Plan input) {
    this.slot = slot;
    this.input = input;
  }

  /**
   * Plans a source that is opened for each row of another.
   *
   * @param planner plans the one reading of the source, given the conditions on it alone
   */
  static Plan plan(Slot slot, List<Bound> conditions, Function<List<Bound>, Plan> planner) {
    List<Bound> own = new ArrayList<>();
    List<Bound> rest = new ArrayList<>();
    for (Bound condition : conditions) {
      (isLocal(slot, condition) ? own : rest).add(condition);
    }
    Spool spool = new Spool(slot, planner.apply(own));
    for (Restriction restriction : Restriction.on(slot, rest)) {
      if (restriction.isEquality()) {
        SqlType type = restriction.comparison().type();
        spool.ownKeys.add(Comparison.widen(restriction.own(), type));
        spool.probeKeys.add(Comparison.widen(restriction.others().get(0), type));
        rest.remove(restriction.condition());
      }
    }
    return spool.where(rest);
  }

  /** Whether some condition equates the source with another, so that hashing pays. */
  static boolean hasKey(Slot slot, List<Bound> conditions) {
    return Restriction.on(slot, conditions).stream()
        .anyMatch(restriction -> restriction.isEquality() && restriction.isCorrelated());
  }

  private static boolean isLocal(Slot slot, Bound condition) {
    return Set.of(slot).containsAll(condition.slots());
  }

  @Override
  public Step open() {
    if (rowsByKey == null) {
      rowsByKey = build();
    }
    Iterator<Object> rows = rowsByKey.getOrDefault(Bound.hashKey(probeKeys), List.of()).iterator();
    return () -> {
      boolean more = rows.hasNext();
      if (more) {
        slot.restore(rows.next());
      }
      return more;
    };
  }

  private Map<List<@Nullable Object>, List<Object>> build() {
    Map<List<@Nullable Object>, List<Object>> built = new HashMap<>();
    for (Step step = input.open(); step.next(); ) {
      List<@Nullable Object> key = Bound.hashKey(ownKeys);
      if (!key.contains(null)) {
        built.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(slot.save());
      }
    }
    return built;
  }
}

package io.tailrace.proof.oracle;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Every state that a database has had, in the order of time. A restore is one more. */
public final class Timeline {
  /** One state, with the version of change tracking that the database then had. */
  private record Moment(Map<String, Model.Table> tables, Instant time, long version) {}

  private final List<Moment> moments = new ArrayList<>();
  private final Supplier<Instant> clock;
  private final LongSupplier version;

  /** The moment of the last restore. Before it, versions meant other states. */
  private int restoredAt;

  public Timeline(Supplier<Instant> clock, LongSupplier version) {
    this.clock = clock;
    this.version = version;
  }

  /** The version of change tracking that a position holds. */
  public static long version(String lsn) {
    return Long.parseLong(lsn.substring(2, 18), 16);
  }

  /** The number of the present moment. */
  public int now() {
    return moments.size() - 1;
  }

  void add(Map<String, Model.Table> tables) {
    moments.add(new Moment(tables, clock.get(), version.getAsLong()));
  }

  void restore(Map<String, Model.Table> tables) {
    add(tables);
    restoredAt = now();
  }

  /** The states from a moment on that have this version. DDL and truncation do not move it. */
  List<Model.Table> at(long version, int from, Target target) {
    return states(Math.max(from, restoredAt), moment -> moment.version() == version, target);
  }

  /** The states from a moment on that have at least this version. */
  List<Model.Table> since(long version, int from, Target target) {
    return states(Math.max(from, restoredAt), moment -> moment.version() >= version, target);
  }

  /** The states from a moment on that a read can have met, if it began at that time. */
  List<Model.Table> since(Instant time, int from, Target target) {
    int first = now();
    while (first > from && !moments.get(first).time().isBefore(time)) {
      first--;
    }
    return states(first, moment -> true, target);
  }

  List<Model.Table> all(Target target) {
    return states(0, moment -> true, target);
  }

  private List<Model.Table> states(int from, Predicate<Moment> wanted, Target target) {
    List<Model.Table> states = new ArrayList<>();
    for (Moment moment : moments.subList(from, moments.size())) {
      Model.Table state = moment.tables().get(target.source());
      if (wanted.test(moment)
          && (states.isEmpty() || !state.equals(states.get(states.size() - 1)))) {
        states.add(state);
      }
    }
    return states.stream().map(target.filter()::of).toList();
  }
}

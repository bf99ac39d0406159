package io.tailrace.simulator.query;

import java.util.List;

/** A bound part of a FROM clause. */
interface Node {
  /** A plan, and whether its rows come in the order that was asked for. */
  record Planned(Plan plan, boolean ordered) {}

  /** What a SELECT without FROM reads. */
  Node NOTHING =
      new Node() {
        @Override
        public List<Source> sources() {
          return List.of();
        }

        @Override
        public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
          return new Planned(Plan.ONE_ROW.where(conditions), true);
        }
      };

  List<Source> sources();

  /**
   * Plans the rows that meet the conditions, which may also read slots that are filled earlier.
   *
   * @param repeated whether the plan will be opened many times
   */
  Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated);

  default List<Slot> slots() {
    return sources().stream().map(source -> source.slot).toList();
  }
}

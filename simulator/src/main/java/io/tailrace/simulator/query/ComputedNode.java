package io.tailrace.simulator.query;

import java.util.List;
import java.util.function.Supplier;

/**
 * A source that is no table: a derived table, VALUES, a view or a table function.
 *
 * @param correlated whether its rows depend on the current rows of other sources
 */
record ComputedNode(Source source, Supplier<Cursor> rows, boolean correlated) implements Node {
  @Override
  public List<Source> sources() {
    return List.of(source);
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    Plan all = Plan.filling(source.slot, rows);
    boolean spooled = !correlated && (repeated || Spool.hasKey(source.slot, conditions));
    return new Planned(
        spooled ? Spool.plan(source.slot, conditions, all::where) : all.where(conditions), false);
  }
}

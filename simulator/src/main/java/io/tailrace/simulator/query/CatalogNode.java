package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import java.util.List;

/**
 * A system view. One that lists objects waits for all open DDL, unless it is asked by their ids.
 */
record CatalogNode(Context context, ComputedNode view) implements Node {
  @Override
  public List<Source> sources() {
    return view.sources();
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    Planned rows = view.plan(conditions, wanted, repeated);
    int id = view.source().find(context, "object_id");
    boolean seeks =
        Restriction.on(view.source().slot, conditions).stream()
            .anyMatch(
                restriction ->
                    restriction.comparison().operator() == Expression.ComparisonOperator.EQUAL
                        && restriction.own().operator() instanceof Bound.Field field
                        && field.position() == id);
    if (id < 0 || seeks) {
      return rows;
    }
    Surroundings session = context.surroundings();
    return new Planned(
        () -> {
          session.transaction().awaitDefinitions(session.database());
          return rows.plan().open();
        },
        rows.ordered());
  }
}

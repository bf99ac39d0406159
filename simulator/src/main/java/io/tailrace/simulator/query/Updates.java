package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Dml;
import java.util.List;

/** Runs UPDATE and DELETE. */
final class Updates {
  private Updates() {}

  static long update(Context context, Dml.Update update, Results results) {
    Scope scope = CommonTables.declare(context.scope(), update.with());
    TargetedFrom from = new TargetedFrom(scope, update.target(), update.from(), "UPDATE");
    SetClause set = from.set(from.scope, update.assignments());
    Plan rows = from.rows(update.where(), update.top());
    ChangeSet changes =
        new ChangeSet(
            from.target,
            new OutputClause(from.outputScope(), from.target, update.output(), true, true));
    context.checkPermissions();
    for (Step step = rows.open(); step.next(); ) {
      changes.update(from.current(), set);
    }
    return changes.apply(results);
  }

  static long delete(Context context, Dml.Delete delete, Results results) {
    Scope scope = CommonTables.declare(context.scope(), delete.with());
    TargetedFrom from = new TargetedFrom(scope, delete.target(), delete.from(), "DELETE");
    from.target.authorize(Surroundings.Access.DELETE, List.of());
    Plan rows = from.rows(delete.where(), delete.top());
    ChangeSet changes =
        new ChangeSet(
            from.target,
            new OutputClause(from.outputScope(), from.target, delete.output(), true, false));
    context.checkPermissions();
    for (Step step = rows.open(); step.next(); ) {
      changes.delete(from.current());
    }
    return changes.apply(results);
  }
}

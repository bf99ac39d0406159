package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs MERGE, as an outer join of the source with the target. */
final class Merges {
  private record Clause(Dml.Match match, List<Bound> conditions, Runnable action) {}

  private final TargetedFrom from;
  private final ChangeSet changes;
  private final Set<Row> touched = new HashSet<>();
  private final List<Clause> clauses = new ArrayList<>();
  private final List<RowMaker> makers = new ArrayList<>();

  private Merges(Scope scope, Dml.Merge merge) {
    From.Join join = new From.Join(From.JoinKind.LEFT, merge.source(), merge.target(), merge.on());
    from = new TargetedFrom(scope, merge.target(), join, "MERGE");
    changes =
        new ChangeSet(
            from.target,
            new OutputClause(from.outputScope(), from.target, merge.output(), true, true));
    for (Dml.MergeClause clause : merge.clauses()) {
      Scope visible =
          switch (clause.match()) {
            case MATCHED -> from.scope;
            case NOT_MATCHED_BY_TARGET -> from.outputScope();
            case NOT_MATCHED_BY_SOURCE -> from.scope.seeing(List.of(from.source));
          };
      clauses.add(
          new Clause(
              clause.match(),
              Conditions.conjuncts(visible, clause.condition()),
              bind(visible, clause.action())));
    }
  }

  static long run(Context context, Dml.Merge merge, Results results) {
    if (merge.top() != null) {
      throw SqlError.notImplemented("TOP in MERGE");
    }
    Merges bound = new Merges(CommonTables.declare(context.scope(), merge.with()), merge);
    context.checkPermissions();
    bound.collect();
    long count = bound.changes.apply(results);
    bound.makers.forEach(RowMaker::reportIdentity);
    return count;
  }

  private Runnable bind(Scope scope, Dml.MergeAction action) {
    if (action instanceof Dml.MergeUpdate update) {
      SetClause set = from.set(scope, update.assignments());
      return () -> changes.update(touch(), set);
    }
    if (action instanceof Dml.MergeInsert insert) {
      RowMaker maker =
          new RowMaker(
              scope.context(),
              from.target,
              insert.values().isEmpty() ? List.of() : from.tableColumns(insert.columns()),
              insert.values().isEmpty());
      makers.add(maker);
      List<Bound> values = maker.bind(scope, insert.values());
      return () -> changes.insert(maker.make(values));
    }
    from.target.authorize(Surroundings.Access.DELETE, List.of());
    return () -> changes.delete(touch());
  }

  private void collect() {
    Join join = (Join) from.node;
    Set<Row> matched = new HashSet<>();
    for (Step step = all(join); step.next(); ) {
      Row row = from.stored();
      if (row != null) {
        matched.add(row);
      }
      act(row == null ? Dml.Match.NOT_MATCHED_BY_TARGET : Dml.Match.MATCHED);
    }
    if (clauses.stream().anyMatch(clause -> clause.match() == Dml.Match.NOT_MATCHED_BY_SOURCE)) {
      join.left().slots().forEach(Slot::clear);
      for (Step step = all(join.right()); step.next(); ) {
        if (!matched.contains(from.current())) {
          act(Dml.Match.NOT_MATCHED_BY_SOURCE);
        }
      }
    }
  }

  private static Step all(Node node) {
    return node.plan(List.of(), Ordering.NONE, false).plan().open();
  }

  private void act(Dml.Match match) {
    if (match == Dml.Match.MATCHED) {
      // Otherwise a newer version of the row could later pass for one that had no match.
      from.target.claim(from.current());
    }
    for (Clause clause : clauses) {
      if (clause.match() == match && clause.conditions().stream().allMatch(Bound::isTrue)) {
        clause.action().run();
        return;
      }
    }
  }

  private Row touch() {
    Row row = from.current();
    if (!touched.add(row)) {
      throw new SqlError(
          8672,
          "The MERGE statement attempted to UPDATE or DELETE the same row more than once. This"
              + " happens when a target row matches more than one source row.");
    }
    return row;
  }
}

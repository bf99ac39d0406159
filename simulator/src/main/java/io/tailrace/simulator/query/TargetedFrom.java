package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The FROM clause of UPDATE, DELETE or MERGE, with the target found in it or joined to it. */
final class TargetedFrom {
  final Target target;
  final Source source;
  final Node node;

  /** Sees all the sources. */
  final Scope scope;

  TargetedFrom(Scope outer, From.Named name, @Nullable From from, String statement) {
    From.Named listed = from == null ? null : locate(outer.context(), name, from);
    From.Named named = listed == null ? name : withHints(listed, name.hints());
    target = Target.of(outer, named, statement);
    TableReader reader = target.writer.reader();
    source = Sources.of(reader, named);
    Sources sources = new Sources(outer);
    sources.replace(listed == null ? name : listed, new TableNode(source, reader));
    if (from == null) {
      node = sources.bind(name);
    } else {
      node =
          sources.bind(
              listed != null ? from : new From.Join(From.JoinKind.CROSS, from, name, null));
    }
    scope = outer.seeing(node.sources());
    outer.context().checkBeforeRunning(this::authorizeReading);
  }

  /** The scope of an OUTPUT clause, which reaches the target only as inserted and deleted. */
  Scope outputScope() {
    return scope.seeing(node.sources().stream().filter(other -> other != source).toList());
  }

  /** The target's rows that meet the condition, each once however many rows it joins. */
  Plan rows(@Nullable Expression where, Select.@Nullable Top top) {
    Plan joined = node.plan(Conditions.conjuncts(scope, where), Ordering.NONE, false).plan();
    Plan rows = node instanceof Join ? once(joined) : joined;
    return top == null ? rows : Limits.top(scope, rows, node.slots(), top, Ordering.NONE);
  }

  Row current() {
    return requireNonNull(source.slot.stored);
  }

  private Plan once(Plan joined) {
    return () -> {
      Set<Row> seen = new HashSet<>();
      Step step = joined.open();
      return () -> {
        while (step.next()) {
          if (source.slot.stored != null && seen.add(source.slot.stored)) {
            return true;
          }
        }
        return false;
      };
    };
  }

  private void authorizeReading() {
    List<Column> read = source.used(target.columns);
    if (!read.isEmpty()) {
      scope.context().surroundings().authorize(target.table, Surroundings.Access.SELECT, read);
    }
  }

  private static From.Named withHints(From.Named named, Set<String> more) {
    Set<String> hints = new HashSet<>(named.hints());
    hints.addAll(more);
    return new From.Named(named.name(), named.alias(), hints);
  }

  /** Finds the target by its alias, or else as the only use of its table. */
  private static From.@Nullable Named locate(Context context, From.Named target, From from) {
    Name name = target.name();
    List<From.Named> sameTable = new ArrayList<>();
    for (From.Named named : tables(from)) {
      String alias = named.alias();
      String schema = named.name().schema();
      if (named.equals(target)
          || (alias != null && name.schema() == null && context.sameName(alias, name.object()))) {
        return named;
      }
      if (context.sameName(named.name().object(), name.object())
          && (schema == null || name.schema() == null || context.sameName(schema, name.schema()))) {
        sameTable.add(named);
      }
    }
    if (sameTable.size() <= 1) {
      return sameTable.isEmpty() ? null : sameTable.get(0);
    }
    return sameTable.stream()
        .filter(named -> named.alias() == null)
        .findFirst()
        .orElseThrow(() -> new SqlError(8154, "The table '" + name + "' is ambiguous."));
  }

  private static List<From.Named> tables(From from) {
    if (from instanceof From.Join join) {
      return Join.concatenate(tables(join.left()), tables(join.right()));
    }
    return from instanceof From.Named named ? List.of(named) : List.of();
  }
}

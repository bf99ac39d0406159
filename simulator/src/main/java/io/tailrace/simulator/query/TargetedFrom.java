package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The FROM clause of UPDATE, DELETE or MERGE, with the target found in it or joined to it. */
final class TargetedFrom {
  final Target target;
  final Source source;
  final Node node;

  /** Sees all the sources. */
  final Scope scope;

  private final @Nullable WritableView view;

  TargetedFrom(Scope outer, From.Named name, @Nullable From from, String statement) {
    From listed = from == null ? null : locate(outer.context(), name, from);
    From place = listed == null ? name : listed;
    Sources sources = new Sources(outer);
    view = view(outer, place, statement);
    if (view != null) {
      target = view.target;
      source = view.source;
      sources.replace(place, view.node);
    } else {
      From.Named named = withHints((From.Named) place, name.hints());
      target = Target.of(outer, named, statement);
      TableReader reader = target.writer.reader();
      source = Sources.of(reader, named);
      sources.replace(place, TableNode.of(outer.context(), source, reader));
    }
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
    return requireNonNull(stored());
  }

  /** Null where an outer join has no row of the target. */
  @Nullable Row stored() {
    return view == null ? source.slot.stored : view.stored();
  }

  /** Binds assignments to the target's columns, as the statement calls them. */
  SetClause set(Scope visible, List<Dml.Assignment> assignments) {
    return new SetClause(
        visible,
        target,
        assignments.stream()
            .map(each -> new Dml.Assignment(tableColumn(each.column()), each.value()))
            .toList());
  }

  /** The table's names for the columns of an INSERT. No names stand for all. */
  List<String> tableColumns(List<String> names) {
    Stream<String> meant =
        view != null && names.isEmpty()
            ? source.columns.stream().map(ResultColumn::name)
            : names.stream();
    return meant.map(this::tableColumn).toList();
  }

  private String tableColumn(String name) {
    return view == null || name.startsWith("@") ? name : view.tableColumn(name);
  }

  private static @Nullable WritableView view(Scope scope, From place, String statement) {
    if (place instanceof From.Derived derived) {
      return new WritableView(
          scope,
          new Select.CommonTable(derived.alias(), derived.columns(), derived.select()),
          derived.alias(),
          statement);
    }
    From.Named named = (From.Named) place;
    Scope.CommonTable common = scope.commonTable(named.name());
    String alias = Objects.requireNonNullElse(named.alias(), named.name().object());
    return common == null ? null : new WritableView(scope, common.written(), alias, statement);
  }

  private Plan once(Plan joined) {
    return () -> {
      Set<Row> seen = new HashSet<>();
      Step step = joined.open();
      return () -> {
        while (step.next()) {
          Row row = stored();
          if (row != null && seen.add(row)) {
            return true;
          }
        }
        return false;
      };
    };
  }

  private void authorizeReading() {
    List<Column> read = (view == null ? source : view.table).used(target.columns);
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
  private static @Nullable From locate(Context context, From.Named target, From from) {
    Name name = target.name();
    List<From.Named> sameTable = new ArrayList<>();
    for (From part : parts(from)) {
      if (part instanceof From.Derived derived
          && name.schema() == null
          && context.sameName(derived.alias(), name.object())) {
        return derived;
      }
      if (!(part instanceof From.Named named)) {
        continue;
      }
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

  private static List<From> parts(From from) {
    if (from instanceof From.Join join) {
      return Join.concatenate(parts(join.left()), parts(join.right()));
    }
    return List.of(from);
  }
}

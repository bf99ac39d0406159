package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.NetChanges;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** CHANGETABLE(CHANGES ...) in a FROM clause. Its key serves seeks and order, as an index does. */
record ChangesNode(Source source, NetChanges changes, LongAdder examined) implements Node {
  static Node bind(Scope scope, From.Changes written) {
    Context context = scope.context();
    Surroundings session = context.surroundings();
    Table table = session.changeTable(context.resolve(written.table()));
    TableReader reader = context.read(table, Set.of());
    // Only now has it waited for a DISABLE that was under way.
    if (reader.changeHistory() == null) {
      throw Queries.notTracked(22105, table);
    }
    Object since = scope.bind(written.since()).as(SqlType.BIGINT).evaluate();
    NetChanges changes = new NetChanges(reader, since == null ? 0 : (long) since);
    TableDefinition definition = reader.definition();
    List<Column> key =
        requireNonNull(definition.primaryKey()).keys().stream()
            .map(part -> definition.column(part.columnId()))
            .toList();
    context.authorizeReading(table, Surroundings.Access.VIEW_CHANGE_TRACKING, List::of);
    context.authorizeReading(table, Surroundings.Access.SELECT, () -> key);
    Name alias = Name.of(written.alias());
    List<ResultColumn> columns = Source.ofColumns(alias, changes.definition().columns()).columns;
    return new ChangesNode(
        new Source(alias, Query.named(context, written.alias(), columns, written.columns())),
        changes,
        session.rowsExamined());
  }

  @Override
  public List<Source> sources() {
    return List.of(source);
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    Seek seek = seek(conditions, wanted);
    if (!seek.isCorrelated() && Spool.hasKey(source.slot, conditions)) {
      return new Planned(
          Spool.plan(source.slot, conditions, own -> read(seek(own, Ordering.NONE))), false);
    }
    return new Planned(read(seek), seek.isOrdered());
  }

  private Seek seek(List<Bound> conditions, Ordering wanted) {
    TableDefinition definition = changes.definition();
    return new Seek(source.slot, definition, definition.clusteredIndex(), conditions, wanted);
  }

  private Plan read(Seek seek) {
    return seek.plan(changes::scan, examined::increment);
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A common table expression or a derived table through which a statement changes one table. Each of
 * its rows carries the stored row behind it, after the last column.
 */
final class WritableView {
  final Target target;
  final Source table;
  final Source source;
  final Node node;
  private final Context context;
  private final List<Bound> values;

  WritableView(Scope outer, Select.CommonTable view, String alias, String statement) {
    context = outer.context();
    Select select = view.select();
    if (!(select.body() instanceof Select.Block block)
        || !(block.from() instanceof From.Named named)
        || outer.commonTable(named.name()) != null
        || select.offset() != null) {
      throw SqlError.notImplemented(statement + " through a query that is not of one table");
    }
    target = Target.of(outer, named, statement);
    TableReader reader = target.writer.reader();
    table = Sources.of(reader, named);
    Sources sources = new Sources(outer);
    sources.replace(named, TableNode.of(outer.context(), table, reader));
    BlockBinder binder = new BlockBinder(outer, block, sources);
    Query query = binder.bind(select.orderBy());
    if (block.distinct() || binder.isGrouped()) {
      throw new SqlError(
          4403,
          "Cannot update the view or function '%s' because it contains aggregates, or a DISTINCT or GROUP BY clause."
              .formatted(view.name()));
    }
    source =
        new Source(
            Name.of(alias), Query.named(context, view.name(), query.columns(), view.columns()));
    values = new ArrayList<>(query.values());
    values.add(
        new Bound(
            SqlType.NULL, false, "row", List.of(), Set.of(table.slot), () -> table.slot.stored));
    node = new ComputedNode(source, () -> query.plan().project(values), false);
  }

  /** Null on the empty side of an outer join. */
  @Nullable Row stored() {
    @Nullable Object[] row = source.slot.values;
    return row.length == values.size() ? (Row) row[row.length - 1] : null;
  }

  /** The table's name for one of the view's columns. */
  String tableColumn(String name) {
    int position = source.find(context, name);
    if (position < 0) {
      throw Errors.noSuchColumn(name);
    }
    if (values.get(position).operator() instanceof Bound.Field field
        && field.slot() == table.slot) {
      return target.columns.get(field.position()).name();
    }
    throw new SqlError(
        4406,
        "Update or insert of view or function '%s' failed because it contains a derived or constant field."
            .formatted(source.name.object()));
  }
}

package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A view that only filters, joins and computes. Its tables get the reader's comparisons and order.
 */
record ViewNode(Source source, BlockBinder block, List<Bound> values) implements Node {
  /** The query of a view is bound anew for each use. */
  static Node bind(Context context, Table view, Name name, Set<String> hints) {
    List<Column> declared = context.read(view, Sources.hints(hints)).definition().columns();
    Select select = requireNonNull(view.query());
    Node node =
        context.insideView(
            view.database(),
            view.schema(),
            hints,
            () -> {
              Scope scope = context.scope();
              if (!(select.body() instanceof Select.Block block) || select.offset() != null) {
                Query query = Selects.bind(scope, select);
                return new ComputedNode(source(view, name, declared, query), query::open, false);
              }
              BlockBinder binder =
                  new BlockBinder(CommonTables.declare(scope, select.with()), block);
              Query query = binder.bind(select.orderBy());
              Source source = source(view, name, declared, query);
              return binder.takesRowsOneByOne()
                  ? new ViewNode(source, binder, query.values())
                  : new ComputedNode(source, query::open, false);
            });
    context.authorizeReading(
        view, Surroundings.Access.SELECT, () -> node.sources().get(0).used(declared));
    return node;
  }

  /** The names go by position, even where a {@code *} has come to mean other columns. */
  private static Source source(Table view, Name name, List<Column> declared, Query query) {
    List<ResultColumn> present = query.columns();
    if (present.size() < declared.size()) {
      throw new SqlError(
          4502,
          "View or function '%s' has more column names specified than columns defined."
              .formatted(view.name()));
    }
    List<ResultColumn> columns = new ArrayList<>();
    for (Column column : declared) {
      ResultColumn value = present.get(columns.size());
      columns.add(new ResultColumn(column.name(), value.type().asColumn(), value.nullable()));
    }
    return Masks.passOn(query, new Source(name, columns));
  }

  @Override
  public List<Source> sources() {
    return List.of(source);
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    List<Bound> pushed = new ArrayList<>();
    for (Restriction restriction : Restriction.on(source.slot, conditions)) {
      Bound column = inner(restriction.own());
      if (column != null && restriction.others().size() == 1 && !restriction.isCorrelated()) {
        pushed.add(
            Comparison.bind(
                restriction.comparison().operator(), column, restriction.others().get(0)));
      }
    }
    List<Bound> keys =
        wanted.keys().stream().flatMap(key -> Stream.ofNullable(inner(key))).toList();
    boolean orders =
        !keys.isEmpty()
            && keys.size() == wanted.keys().size()
            && !repeated
            && !Spool.hasKey(source.slot, conditions);
    Planned rows = block.rows(pushed, orders ? wanted.withKeys(keys) : Ordering.NONE);
    Node all = new ComputedNode(source, () -> rows.plan().project(values), false);
    return new Planned(all.plan(conditions, wanted, repeated).plan(), orders && rows.ordered());
  }

  /** The column of a table that a column of the view passes on unchanged, or null. */
  private @Nullable Bound inner(Bound outer) {
    return outer.operator() instanceof Bound.Field field
            && field.slot() == source.slot
            && values.get(field.position()).operator() instanceof Bound.Field
        ? values.get(field.position())
        : null;
  }
}

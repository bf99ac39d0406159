package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the rows of an OUTPUT clause. Without a clause it does nothing. */
final class OutputClause {
  private static final Object[] NOTHING = {};

  private final Source deleted;
  private final Source inserted;
  private final Source action =
      new Source(Name.of(""), List.of(new ResultColumn("$action", SqlType.nvarchar(10), false)));
  private final List<Slot> sourceSlots;
  private final List<@Nullable Object[]> rows = new ArrayList<>();
  private @Nullable Query query;
  private @Nullable Runnable store;

  /** {@code scope} has the other sources of the statement. */
  OutputClause(
      Scope scope, Target target, Dml.@Nullable Output output, boolean deletes, boolean inserts) {
    List<Column> columns = output == null ? List.of() : target.columns;
    deleted = Source.ofColumns(Name.of("deleted"), columns);
    inserted = Source.ofColumns(Name.of("inserted"), columns);
    sourceSlots = scope.sources().stream().map(source -> source.slot).toList();
    if (output == null) {
      return;
    }
    List<Source> visible = new ArrayList<>(scope.sources());
    if (deletes) {
      visible.add(deleted);
    }
    if (inserts) {
      visible.add(inserted);
    }
    if (deletes && inserts) {
      visible.add(action);
      visible.forEach(Source::makeOptional);
    }
    SelectList list = SelectList.bind(scope.seeing(visible), output.items());
    query = new Query(Plan.ONE_ROW, list.names(), list.values());
    if (output.into() != null) {
      store = bindInto(scope, output.into(), output.columns(), query);
    }
  }

  /** The current rows of the other sources, for {@link #add}. */
  Object[] saveSources() {
    return query == null ? NOTHING : Slot.save(sourceSlots);
  }

  void add(
      String verb,
      Object[] sources,
      @Nullable Object @Nullable [] before,
      @Nullable Object @Nullable [] after) {
    if (query != null) {
      Slot.restore(sourceSlots, sources);
      fill(deleted.slot, before);
      fill(inserted.slot, after);
      action.slot.values = new Object[] {verb};
      rows.add(Bound.evaluateAll(query.values()));
    }
  }

  void send(Results results) {
    if (store != null) {
      store.run();
    } else if (query != null) {
      results.columns(query.columns());
      rows.forEach(results::row);
    }
  }

  private Runnable bindInto(Scope scope, Name name, List<String> columns, Query list) {
    Target into = Target.of(scope, new From.Named(name, null, Set.of()), "INSERT");
    RowMaker maker = new RowMaker(scope.context(), into, columns, false);
    List<ResultColumn> types =
        list.values().stream().map(value -> new ResultColumn("", value.type(), true)).toList();
    Source source = new Source(Name.of(""), types);
    List<Bound> values = maker.accept(Query.over(Plan.ONE_ROW, source).values());
    return () -> {
      for (@Nullable Object[] row : rows) {
        source.slot.values = row;
        into.insert(maker.make(values));
      }
      into.finish();
    };
  }

  private static void fill(Slot slot, @Nullable Object @Nullable [] values) {
    if (values == null) {
      slot.clear();
    } else {
      slot.values = values;
    }
  }
}

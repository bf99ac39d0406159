package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableWriter;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs INSERT and SELECT INTO. */
final class Inserts {
  private Inserts() {}

  static long run(Context context, Dml.Insert insert, Results results) {
    Scope scope = CommonTables.declare(context.scope(), insert.with());
    Target target = Target.of(scope, insert.target(), "INSERT");
    boolean defaultsOnly = insert.source() instanceof Dml.DefaultValues;
    RowMaker maker = new RowMaker(context, target, insert.columns(), defaultsOnly);
    OutputClause output = new OutputClause(scope, target, insert.output(), false, true);
    Supplier<Cursor> source = rows(scope, insert.source(), maker);
    Slot slot = new Slot(target.columns.size());
    Plan plan =
        Plan.filling(
            slot,
            // A statement must not read the rows that it inserts.
            context.reads(target.table) ? () -> Cursor.of(source.get().toList()) : source);
    if (insert.top() != null) {
      plan = Limits.top(scope, plan, List.of(slot), insert.top(), Ordering.NONE);
    }
    context.checkPermissions();
    long count = 0;
    for (Step step = plan.open(); step.next(); count++) {
      target.insert(slot.values);
      output.add("INSERT", output.saveSources(), null, slot.values);
    }
    target.finish();
    output.send(results);
    maker.reportIdentity();
    return count;
  }

  static long into(Context context, Name name, Query query) {
    List<Column> columns = new ArrayList<>();
    for (ResultColumn column : query.columns()) {
      if (column.name().isEmpty()) {
        throw new SqlError(
            1038,
            15,
            5,
            "An object or column name is missing or empty. For SELECT INTO statements, verify each"
                + " column has a name.");
      }
      if (columns.stream().anyMatch(other -> context.sameName(other.name(), column.name()))) {
        throw new SqlError(
            2705,
            "Column names in each table must be unique. Column name '%s' is specified more than once."
                .formatted(column.name()));
      }
      columns.add(Column.of(columns.size() + 1, column.name(), column.type(), column.nullable()));
    }
    Table table = context.surroundings().createTable(name, columns);
    TableWriter writer = context.transaction(table).write(table, Set.of());
    long count = 0;
    Cursor rows = query.open();
    for (@Nullable Object[] row = rows.next(); row != null; row = rows.next(), count++) {
      writer.insert(row);
    }
    return count;
  }

  /** Binds the source. Its cursor gives whole rows of the target. */
  private static Supplier<Cursor> rows(Scope scope, Dml.InsertSource source, RowMaker maker) {
    if (source instanceof Dml.SelectRows select) {
      Query query = Selects.bind(scope, select.select());
      List<Bound> values = maker.accept(query.values());
      return () -> {
        Step step = query.plan().open();
        return () -> step.next() ? maker.make(values) : null;
      };
    }
    if (source instanceof Dml.ExecuteRows execute) {
      return () -> Cursor.of(executed(scope.context(), execute.execution(), maker));
    }
    List<List<Expression>> written =
        source instanceof Dml.ValueRows values ? values.rows() : List.of(List.of());
    int unused = Sources.width(written);
    List<List<Bound>> rows = written.stream().map(row -> maker.bind(scope, row)).toList();
    return () -> {
      Iterator<List<Bound>> remaining = rows.iterator();
      return () -> remaining.hasNext() ? maker.make(remaining.next()) : null;
    };
  }

  private static List<@Nullable Object[]> executed(
      Context context, Statement.Execution execution, RowMaker maker) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    context
        .surroundings()
        .execute(
            execution,
            new Results() {
              private Slot slot = new Slot(0);
              private List<Bound> values = List.of();

              @Override
              public void columns(List<ResultColumn> columns) {
                Source source = new Source(Name.of(""), columns);
                slot = source.slot;
                values = maker.accept(Query.over(Plan.ONE_ROW, source).values());
              }

              @Override
              public void row(@Nullable Object[] row) {
                slot.values = row;
                rows.add(maker.make(values));
              }
            });
    return rows;
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Runs statements and expressions for a session.
 *
 * <p>A statement that fails has undone its own changes. The caller ends the transaction, and calls
 * {@link Transaction#endStatement} after each statement.
 */
public final class Queries {
  private Queries() {}

  /** Runs a SELECT and returns its row count. One that assigns, or has INTO, sends no results. */
  public static long select(Surroundings surroundings, Select select, Results results) {
    return Context.run(surroundings, context -> select(context, select, results));
  }

  /** Runs INSERT, UPDATE, DELETE or MERGE and returns its row count. OUTPUT may send results. */
  public static long modify(Surroundings surroundings, Dml statement, Results results) {
    while (true) {
      try {
        return Context.run(surroundings, context -> modify(context, statement, results));
      } catch (RowMoved moved) {
        // The rows claimed so far stay claimed, so each attempt gets further.
        surroundings.client().checkCancelled();
      }
    }
  }

  /** Evaluates a scalar expression, which may hold subqueries. */
  public static TypedValue evaluate(Surroundings surroundings, Expression expression) {
    return Context.run(
        surroundings,
        context -> {
          Bound bound = context.scope().bind(expression);
          context.checkPermissions();
          return new TypedValue(bound.type(), bound.evaluate());
        });
  }

  /** Whether the condition of IF or WHILE is true. */
  public static boolean test(Surroundings surroundings, Expression condition) {
    return Boolean.TRUE.equals(evaluate(surroundings, condition).value());
  }

  /** Binds a computed column, a check, a filter or a default to columns, and gives its type. */
  public static ResultColumn describe(
      Surroundings surroundings, List<Column> columns, Expression expression) {
    Bound bound = bind(surroundings, Source.ofColumns(Name.of(""), columns), expression);
    return new ResultColumn("", Query.definite(bound.type()), bound.nullable());
  }

  /**
   * What the expression of a computed column makes of it: nondeterministic, imprecise, both or
   * neither.
   */
  public static Set<Column.Trait> traits(
      Surroundings surroundings, List<Column> columns, Expression expression) {
    Bound bound = bind(surroundings, Source.ofColumns(Name.of(""), columns), expression);
    Set<Column.Trait> traits = new HashSet<>();
    if (!Determinism.holds(surroundings, bound)) {
      traits.add(Column.Trait.NONDETERMINISTIC);
    }
    if (!Determinism.isPrecise(bound)) {
      traits.add(Column.Trait.IMPRECISE);
    }
    return traits;
  }

  /** Binds the query of a view in a schema of the current database, and gives its columns. */
  public static List<ResultColumn> describeView(
      Surroundings surroundings, Schema schema, Select query) {
    return Context.run(
        surroundings,
        context ->
            context.insideView(
                surroundings.database(),
                schema,
                Set.of(),
                () -> Selects.bind(context.scope(), query).columns()));
  }

  public static SqlError notTracked(int number, Table table) {
    return new SqlError(number, "Change tracking is not enabled on table '" + table.name() + "'.");
  }

  /** The ids of the columns that such an expression uses. */
  public static Set<Integer> columnsUsed(
      Surroundings surroundings, List<Column> columns, Expression expression) {
    Source row = Source.ofColumns(Name.of(""), columns);
    Bound unused = bind(surroundings, row, expression);
    return row.used(columns).stream().map(Column::id).collect(Collectors.toSet());
  }

  /**
   * Gives a table a new definition, for any ALTER TABLE or index DDL. Columns are matched by id:
   * values are converted, new columns are filled, and NOT NULL and unique indexes are checked.
   *
   * @param checkRows whether existing rows must meet new checks and foreign keys
   */
  public static void alter(
      Surroundings surroundings, Table table, TableDefinition definition, boolean checkRows) {
    Table unused =
        Context.run(
            surroundings,
            context -> {
              Alteration.run(context, table, definition, checkRows);
              return table;
            });
  }

  private static Bound bind(Surroundings surroundings, Source row, Expression expression) {
    return Context.run(
        surroundings, context -> context.scope().seeing(List.of(row)).bind(expression));
  }

  private static long select(Context context, Select select, Results results) {
    Select.Block block = Selects.firstBlock(select.body());
    List<String> variables = new ArrayList<>();
    for (Select.Item item : block.items()) {
      if (item instanceof Select.Assign assign) {
        context.willAssign(assign.variable());
        variables.add(assign.variable());
      }
    }
    if (!variables.isEmpty() && variables.size() < block.items().size()) {
      throw new SqlError(
          141,
          15,
          1,
          "A SELECT statement that assigns a value to a variable must not be combined with"
              + " data-retrieval operations.");
    }
    Query query = Masks.mask(Selects.bind(context.scope(), select));
    context.checkPermissions();
    if (block.into() != null) {
      return Inserts.into(context, block.into(), query);
    }
    if (variables.isEmpty()) {
      results.columns(query.columns());
    }
    long count = 0;
    for (Step step = query.plan().open(); step.next(); count++) {
      if (variables.isEmpty()) {
        results.row(Bound.evaluateAll(query.values()));
      }
      for (int number = 0; number < variables.size(); number++) {
        Bound value = query.values().get(number);
        context
            .surroundings()
            .assign(variables.get(number), new TypedValue(value.type(), value.evaluate()));
      }
    }
    return count;
  }

  private static long modify(Context context, Dml statement, Results results) {
    if (statement instanceof Dml.Insert insert) {
      return Inserts.run(context, insert, results);
    } else if (statement instanceof Dml.Update update) {
      return Updates.update(context, update, results);
    } else if (statement instanceof Dml.Delete delete) {
      return Updates.delete(context, delete, results);
    }
    return Merges.run(context, (Dml.Merge) statement, results);
  }
}

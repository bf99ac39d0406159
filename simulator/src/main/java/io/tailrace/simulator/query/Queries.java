package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypedValue;
import java.util.List;
import java.util.Set;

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
    throw SqlError.notImplemented("SELECT");
  }

  /** Runs INSERT, UPDATE, DELETE or MERGE and returns its row count. OUTPUT may send results. */
  public static long modify(Surroundings surroundings, Dml statement, Results results) {
    throw SqlError.notImplemented("DML");
  }

  /** Evaluates a scalar expression, which may hold subqueries. */
  public static TypedValue evaluate(Surroundings surroundings, Expression expression) {
    throw SqlError.notImplemented("expressions");
  }

  /** Whether the condition of IF or WHILE is true. */
  public static boolean test(Surroundings surroundings, Expression condition) {
    throw SqlError.notImplemented("conditions");
  }

  /** Binds a computed column, a check, a filter or a default to columns, and gives its type. */
  public static ResultColumn describe(
      Surroundings surroundings, List<Column> columns, Expression expression) {
    throw SqlError.notImplemented("expressions");
  }

  /** The ids of the columns that such an expression uses. */
  public static Set<Integer> columnsUsed(
      Surroundings surroundings, List<Column> columns, Expression expression) {
    throw SqlError.notImplemented("expressions");
  }

  /**
   * Gives a table a new definition, for any ALTER TABLE or index DDL. Columns are matched by id:
   * values are converted, new columns are filled, and NOT NULL and unique indexes are checked.
   *
   * @param checkRows whether existing rows must meet new checks and foreign keys
   */
  public static void alter(
      Surroundings surroundings, Table table, TableDefinition definition, boolean checkRows) {
    throw SqlError.notImplemented("ALTER TABLE");
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.function.Argument;
import io.tailrace.simulator.function.Scalar;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.TypedValue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** What a statement needs from the session that runs it. */
public interface Surroundings {
  /** What a statement does with a table. */
  enum Access {
    SELECT,
    INSERT,
    UPDATE,
    DELETE,
    VIEW_CHANGE_TRACKING
  }

  /** The statement's transaction. It is asked for only when a table is used. */
  Transaction transaction();

  Client client();

  /** The current database, whose collation literals take. */
  Database database();

  /** The present value of {@code @name} or {@code @@name}. Throws if there is no such variable. */
  TypedValue variable(String name);

  /** Converts the value to the variable's type and stores it. */
  void assign(String name, TypedValue value);

  /** Finds a table, a table variable or a view. Throws if there is none. */
  Relation relation(Name name);

  /**
   * Finds the table of CHANGETABLE. Throws if there is none, or if its changes cannot be read here.
   */
  Table changeTable(Name name);

  /**
   * Finds a table function other than GENERATE_SERIES and STRING_SPLIT. Throws if there is none.
   */
  Relation.Computed tableFunction(Name name, List<Argument> arguments);

  /**
   * Finds a function that needs the session. It is asked before the pure built-in ones. A call
   * whose arguments depend on no row is made once in a statement, and only if its value is needed.
   */
  Optional<Scalar> function(Name name, List<Argument> arguments);

  /**
   * Throws unless the session may do this. It is called before any row is read.
   *
   * @param columns those read or updated; none for INSERT, DELETE and {@code COUNT(*)}
   */
  void authorize(Table table, Access access, List<Column> columns);

  /** The conditions that row-level security sets on the table's rows. */
  List<Expression> filters(Table table);

  /** Whether the session may see the values of a masked column. */
  boolean unmasks(Table table, Column column);

  /** Counts the rows that are read from tables, before any condition. */
  LongAdder rowsExamined();

  /** The year of the server version, which decides what syntax and functions exist. */
  int serverVersion();

  /** Whether IDENTITY_INSERT is on for the table. */
  boolean identityInsert(Table table);

  /** Reports the last identity value that an INSERT stored. */
  void identityInserted(long value);

  /** Creates the table of SELECT INTO. */
  Table createTable(Name name, List<Column> columns);

  /** Runs the EXEC of INSERT ... EXEC, and sends its result sets to {@code results}. */
  void execute(Statement.Execution execution, Results results);
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of one statement while it is bound and run. */
final class Context {
  private static final int DEEPEST_VIEW = 32;

  /** A view whose query is being bound, with the hints that its tables inherit. */
  private record Enclosing(Database database, Schema schema, Set<String> hints) {}

  private final Surroundings surroundings;
  private final Deque<Enclosing> views = new ArrayDeque<>();
  private final List<Runnable> permissionChecks = new ArrayList<>();
  private final Set<Table> tablesRead = new HashSet<>();
  private final Set<String> assignedVariables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable Transaction transaction;
  private Transaction.@Nullable Savepoint start;
  private @Nullable Transaction variableTransaction;

  private Context(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  /** Runs a statement, and undoes its changes if it fails. */
  static <T> T run(Surroundings surroundings, Function<Context, T> statement) {
    Context context = new Context(surroundings);
    boolean succeeded = false;
    try {
      T result = statement.apply(context);
      succeeded = true;
      return result;
    } finally {
      context.end(succeeded);
    }
  }

  Surroundings surroundings() {
    return surroundings;
  }

  Collation collation() {
    return surroundings.database().collation();
  }

  boolean sameName(String left, String right) {
    return left.equals(right) || collation().equal(left, right);
  }

  Scope scope() {
    return new Scope(this);
  }

  /** A table variable is used in a transaction of its own, which a ROLLBACK does not touch. */
  Transaction transaction(Table table) {
    if (table.kind() == Table.Kind.VARIABLE) {
      if (variableTransaction == null) {
        variableTransaction = surroundings.client().begin();
      }
      return variableTransaction;
    }
    if (transaction == null) {
      transaction = surroundings.transaction();
      start = transaction.savepoint();
    }
    return transaction;
  }

  TableReader read(Table table, Set<Hint> hints) {
    tablesRead.add(table);
    return transaction(table).read(table, hints);
  }

  boolean reads(Table table) {
    return tablesRead.contains(table);
  }

  /** Binds the query of a view of this schema. */
  <T> T insideView(Database database, Schema schema, Set<String> hints, Supplier<T> binding) {
    if (views.size() == DEEPEST_VIEW) {
      throw new SqlError(
          217,
          "Maximum stored procedure, function, trigger, or view nesting level exceeded (limit 32).");
    }
    views.push(new Enclosing(database, schema, hints));
    try {
      return binding.get();
    } finally {
      views.pop();
    }
  }

  /** Inside a view, a name is looked up from the view's schema and not from the user's. */
  Name resolve(Name name) {
    Enclosing view = views.peek();
    if (view == null || name.database() != null) {
      return name;
    }
    if (name.object().startsWith("#")) {
      throw new SqlError(4508, "Views or functions are not allowed on temporary tables.");
    }
    String schema = name.schema();
    if (schema == null) {
      schema =
          view.database().table(view.schema().name(), name.object()) == null
              ? "dbo"
              : view.schema().name();
    }
    return new Name(view.database().name(), schema, name.object());
  }

  /** A table's own hints, and those on the views around it. */
  Set<String> hints(From.Named named) {
    Set<String> hints = new HashSet<>(named.hints());
    views.forEach(view -> hints.addAll(view.hints()));
    return hints;
  }

  /**
   * All objects of a database have one owner, so its views need no SELECT on what they read there.
   */
  void authorizeReading(Table table, Surroundings.Access access, Supplier<List<Column>> columns) {
    Enclosing view = views.peek();
    if (view == null
        || view.database() != table.database()
        || access != Surroundings.Access.SELECT) {
      checkBeforeRunning(() -> surroundings.authorize(table, access, columns.get()));
    }
  }

  /** Defers a check until binding has shown which columns are used. */
  void checkBeforeRunning(Runnable check) {
    permissionChecks.add(check);
  }

  void checkPermissions() {
    permissionChecks.forEach(Runnable::run);
    permissionChecks.clear();
  }

  /** Notes that the statement changes a variable, which therefore is no constant. */
  void willAssign(String variable) {
    TypedValue unused = surroundings.variable(variable);
    assignedVariables.add(variable);
  }

  boolean assigns(String variable) {
    return assignedVariables.contains(variable);
  }

  private void end(boolean succeeded) {
    if (variableTransaction != null) {
      if (succeeded) {
        variableTransaction.commit();
      } else {
        variableTransaction.rollBack();
      }
    }
    if (!succeeded && transaction != null && start != null) {
      transaction.rollBackTo(start);
    }
  }
}

package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.Command;
import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Work;
import io.tailrace.simulator.engine.ddl.TemporaryTables;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypedValue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One batch, or one piece of dynamic SQL, while it runs: its variables and its view of the session.
 */
final class Frame implements Work {
  private static final int DEEPEST = 32;

  final SessionState session;
  final Output output;
  final TemporaryTables temporaryTables;
  final int depth;

  private final @Nullable Frame outer;
  private final Map<String, TypedValue> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Table> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** How many TRY blocks of this frame are running. */
  int tryDepth;

  int line = 1;
  private @Nullable Long lastIdentity;

  Frame(SessionState session, Output output) {
    this.session = session;
    this.output = output;
    outer = null;
    temporaryTables = session.temporaryTables();
    depth = 0;
  }

  Frame(Frame outer) {
    if (outer.depth == DEEPEST) {
      throw new SqlError(
          217,
          "Maximum stored procedure, function, trigger, or view nesting level exceeded (limit 32).");
    }
    this.outer = outer;
    session = outer.session;
    output = outer.output;
    temporaryTables = new TemporaryTables(outer.temporaryTables);
    depth = outer.depth + 1;
  }

  Caller caller() {
    return Caller.enter(session.engine().server(), session.catalog(), session.account(), this);
  }

  /** The batches of a session are one scope, as far as SCOPE_IDENTITY goes. */
  @Nullable Long lastIdentity() {
    return outer == null ? session.lastBatchIdentity : lastIdentity;
  }

  void identityInserted(long value) {
    session.lastIdentity = value;
    if (outer == null) {
      session.lastBatchIdentity = value;
    } else {
      lastIdentity = value;
    }
  }

  Collection<String> variableNames() {
    return variables.keySet();
  }

  void declare(String name, SqlType type) {
    variables.put(name, new TypedValue(type, null));
  }

  void declare(String name, Table table) {
    tables.put(name, table);
  }

  TypedValue variable(String name) {
    TypedValue value = variables.get(name);
    if (value == null) {
      throw new SqlError(137, 15, 2, "Must declare the scalar variable \"" + name + "\".");
    }
    return value;
  }

  void assign(String name, TypedValue value) {
    SqlType type = variable(name).type();
    variables.put(
        name,
        new TypedValue(type, Conversions.implicit(value.type(), type).convert(value.value())));
  }

  Table table(String name) {
    Table table = tables.get(name);
    if (table == null) {
      throw new SqlError(1087, 15, 2, "Must declare the table variable \"" + name + "\".");
    }
    return table;
  }

  /** Handles the error of a statement. It returns only if the next statement is to run. */
  void fail(SqlError error, String procedure) {
    Reach reach = Reach.of(error);
    boolean aborts = session.transactions().isDoomed() || session.settings().isOn("XACT_ABORT");
    raise(error, procedure, reach, aborts || reach == Reach.TRANSACTION);
  }

  void raise(SqlError error, String procedure, Reach reach, boolean endsTransaction) {
    session.lastErrorNumber = error.number();
    session.rowCount = 0;
    Frame catching = reach == Reach.SCOPE ? outer : this;
    while (catching != null && catching.tryDepth == 0) {
      catching = catching.outer;
    }
    if (catching != null && error.severity() < 20) {
      output.endQuietly();
      if (endsTransaction) {
        session.transactions().makeUncommittable();
      }
      throw new Unwind.Caught(error, procedure, line, catching.depth);
    }
    output.error(error, procedure, line);
    if (endsTransaction) {
      session.transactions().abandon();
    }
    if (endsTransaction || reach == Reach.BATCH || error.severity() >= 20) {
      throw new Unwind.Batch();
    }
    if (reach == Reach.SCOPE) {
      throw new Unwind.Scope();
    }
  }

  void done(Command command, long rowCount) {
    session.rowCount = Math.max(rowCount, 0);
    output.done(command, session.settings().isOn("NOCOUNT") ? Sink.NO_COUNT : rowCount);
  }

  @Override
  public Client client() {
    return session.client();
  }

  @Override
  public Transaction transaction() {
    return session.transactions().current(session.settings().isOn("IMPLICIT_TRANSACTIONS"));
  }

  @Override
  public void atomically(Consumer<Transaction> action) {
    session.transactions().statement(() -> action.accept(transaction()));
  }

  @Override
  public boolean inTransaction() {
    return session.transactions().count() > 0;
  }

  @Override
  public void message(int number, String text) {
    output.sink().info(new SqlError(number, 0, 1, text), "", line);
  }

  @Override
  public void result(List<ResultColumn> columns, List<@Nullable Object[]> rows) {
    output.columns(columns);
    rows.forEach(output::row);
    done(Command.SELECT, rows.size());
  }
}

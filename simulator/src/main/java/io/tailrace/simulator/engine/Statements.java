package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.Command;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.ddl.Authorization;
import io.tailrace.simulator.engine.ddl.Databases;
import io.tailrace.simulator.engine.ddl.Definitions;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Dcl;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Dml;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypedValue;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Runs the statements that hold no others. */
final class Statements {
  private final Frame frame;
  private final SessionState session;
  private final Scope scope;

  Statements(Frame frame, Scope scope) {
    this.frame = frame;
    this.session = frame.session;
    this.scope = scope;
  }

  void run(Statement.Located located) {
    Statement statement = located.statement();
    if (statement instanceof Statement.Execution execution) {
      new Calls(frame).execute(execution);
    } else if (statement instanceof Statement.RaiseError raise) {
      new Raising(frame, scope).raiseError(raise);
    } else if (statement instanceof Statement.Throw thrown) {
      new Raising(frame, scope).throwError(thrown);
    } else if (statement instanceof Statement.Declare declare) {
      for (Statement.Declaration variable : declare.variables()) {
        Optional.ofNullable(variable.value()).ifPresent(value -> assign(variable.name(), value));
      }
    } else {
      runPlain(statement, located.text());
      session.lastErrorNumber = 0;
    }
  }

  private void runPlain(Statement statement, String text) {
    if (statement instanceof Select select) {
      counted(Command.SELECT, () -> Queries.select(scope, select, frame.output));
    } else if (statement instanceof Dml dml) {
      counted(command(dml), () -> Queries.modify(scope, dml, frame.output));
    } else if (statement instanceof Statement.SetVariable set) {
      assign(set.name(), set.value());
    } else if (statement instanceof Ddl || statement instanceof Dcl) {
      session.transactions().requireCommittable();
      define(statement, text);
      frame.done(Command.DDL, Sink.NO_COUNT);
    } else {
      runOther(statement);
      session.rowCount = 0;
    }
  }

  private void define(Statement statement, String text) {
    if (statement instanceof Dcl dcl) {
      new Authorization(frame.caller()).run(dcl);
    } else if (statement instanceof Ddl.CreateDatabase create) {
      databases().create(create);
    } else if (statement instanceof Ddl.CreateAvailabilityGroup create) {
      databases().createGroup(create);
    } else if (statement instanceof Ddl.FailOver failOver) {
      databases().failOver(failOver.group());
    } else if (statement instanceof Ddl.AlterDatabase alter) {
      databases().alter(alter);
      if (session.catalog().isOffline()) {
        use("master");
      }
    } else if (statement instanceof Ddl.SetDatabaseTracking tracking) {
      databases().setTracking(tracking);
    } else if (statement instanceof Ddl.Drop drop && drop.kind() == Ddl.ObjectKind.DATABASE) {
      databases().drop(drop);
    } else {
      frame.atomically(transaction -> Definitions.run(scope.site(), (Ddl) statement, text));
    }
  }

  /** CHECKPOINT has nothing to write, and a table variable exists from the start of its batch. */
  private void runOther(Statement statement) {
    if (statement instanceof Statement.TransactionControl control) {
      control(control);
    } else if (statement instanceof Statement.SetOption set) {
      String value =
          set.value().startsWith("@") ? text(set.value()).toUpperCase(Locale.ROOT) : set.value();
      set.options().forEach(option -> session.set(session.settings().with(option, value)));
    } else if (statement instanceof Statement.SetIdentityInsert set) {
      setIdentityInsert(set);
    } else if (statement instanceof Statement.Print print) {
      frame.message(0, scope.text(print.text()));
    } else if (statement instanceof Statement.WaitFor wait) {
      session.client().pause(delay(scope.evaluate(wait.delay())));
    } else if (statement instanceof Statement.Use use) {
      use(use.database());
    } else if (statement instanceof Statement.Backup backup) {
      databases().backUp(backup.database(), scope.text(backup.disk()));
    } else if (statement instanceof Statement.Restore restore) {
      databases().restore(restore.database(), scope.text(restore.disk()), restore.options());
    }
  }

  private void counted(Command command, LongSupplier body) {
    AtomicLong count = new AtomicLong();
    session.transactions().statement(() -> count.set(body.getAsLong()));
    frame.done(command, count.get());
  }

  private static Command command(Dml dml) {
    if (dml instanceof Dml.Insert) {
      return Command.INSERT;
    }
    if (dml instanceof Dml.Update) {
      return Command.UPDATE;
    }
    return dml instanceof Dml.Delete ? Command.DELETE : Command.MERGE;
  }

  private void assign(String variable, Expression value) {
    frame.assign(variable, scope.evaluate(value));
    session.rowCount = 1;
    session.lastErrorNumber = 0;
  }

  private void control(Statement.TransactionControl control) {
    Transactions transactions = session.transactions();
    String written = control.name();
    String name = written != null && written.startsWith("@") ? text(written) : written;
    switch (control.verb()) {
      case BEGIN -> {
        if (session.settings().isOn("IMPLICIT_TRANSACTIONS") && transactions.count() == 0) {
          transactions.begin(name);
        }
        transactions.begin(name);
      }
      case COMMIT -> transactions.commit();
      case ROLLBACK -> transactions.rollBack(name);
      case SAVE -> transactions.save(Objects.requireNonNullElse(name, ""));
    }
  }

  private void setIdentityInsert(Statement.SetIdentityInsert set) {
    Table table =
        scope
            .table(set.table())
            .orElseThrow(
                () ->
                    new SqlError(
                        1088,
                        "Cannot find the object \""
                            + set.table()
                            + "\" because it does not exist or you do not have permissions."));
    if (table.definition().columns().stream().allMatch(column -> column.identity() == null)) {
      throw new SqlError(
          8106,
          "Table '"
              + set.table()
              + "' does not have the identity property. Cannot perform SET operation.");
    }
    Table present = session.settings().identityInsert();
    if (present == null || present == table || present.dropped()) {
      session.set(session.settings().withIdentityInsert(set.on() ? table : null));
    } else if (set.on()) {
      throw new SqlError(
          8107,
          "IDENTITY_INSERT is already ON for table '%s'. Cannot perform SET operation for table '%s'."
              .formatted(present.qualifiedName(), set.table()));
    }
  }

  private static Duration delay(TypedValue value) {
    Object time = Conversions.implicit(value.type(), SqlType.time(3)).convert(value.value());
    return time == null ? Duration.ZERO : Duration.ofNanos(((LocalTime) time).toNanoOfDay());
  }

  private void use(String database) {
    Server server = session.engine().server();
    Catalog catalog =
        Caller.enter(server, server.require(database), session.account(), frame).catalog();
    session.use(catalog);
    // Dynamic SQL goes back to its caller's database, so the client need not hear of it.
    if (frame.depth == 0) {
      frame.output.sink().databaseChanged(catalog.name(), catalog.collation());
      frame.message(5701, "Changed database context to '" + catalog.name() + "'.");
    }
  }

  private String text(String variable) {
    return scope.text(new Expression.Variable(variable));
  }

  private Databases databases() {
    MemoryEngine engine = session.engine();
    return new Databases(
        frame.caller(), engine.capture(), engine.occupants(session.client().sessionId()));
  }
}

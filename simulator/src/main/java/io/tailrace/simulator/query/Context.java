package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state of one statement while it is bound and run. */
final class Context {
  private final Surroundings surroundings;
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

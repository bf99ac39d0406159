package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The transaction of one session: the one that T-SQL opened, or one for a single statement. */
final class Transactions {
  private record Saved(String name, Transaction.Savepoint point) {}

  private final Client client;
  private final List<Saved> savepoints = new ArrayList<>();
  private @Nullable Sink sink;
  private @Nullable Transaction current;
  private @Nullable String name;

  /** The value of {@code @@TRANCOUNT}. At 0, a current transaction ends with its statement. */
  private int count;

  private int statementDepth;
  private boolean uncommittable;

  Transactions(Client client) {
    this.client = client;
  }

  void reportTo(@Nullable Sink requestSink) {
    sink = requestSink;
  }

  int count() {
    return count;
  }

  boolean isUncommittable() {
    return uncommittable;
  }

  /** Whether storage has failed the transaction, as it does a deadlock's victim. */
  boolean isDoomed() {
    return current != null && current.isDoomed() && !uncommittable;
  }

  Transaction current(boolean implicit) {
    if (current == null && implicit) {
      begin(null);
    }
    if (current == null) {
      current = client.begin();
    }
    return current;
  }

  /** Runs a statement, which is undone if it fails. Statements nest, as in INSERT ... EXEC. */
  void statement(Runnable body) {
    Transaction before = current;
    Transaction.Savepoint start = before == null ? Transaction.Savepoint.START : before.savepoint();
    boolean succeeded = false;
    statementDepth++;
    try {
      body.run();
      succeeded = true;
    } finally {
      statementDepth--;
      Transaction used = current;
      if (used != null) {
        if (!succeeded) {
          used.rollBackTo(start);
        }
        if (statementDepth == 0) {
          used.endStatement();
          if (count == 0) {
            current = null;
            used.commit();
          }
        }
      }
    }
  }

  void begin(@Nullable String newName) {
    current(false);
    if (count++ == 0) {
      name = newName;
      if (sink != null) {
        sink.transactionBegan();
      }
    }
  }

  void commit() {
    if (count == 0) {
      throw new SqlError(
          3902, "The COMMIT TRANSACTION request has no corresponding BEGIN TRANSACTION.");
    }
    requireCommittable();
    if (count == 1) {
      current(false).commit();
      ended(true);
    } else {
      count--;
    }
  }

  void rollBack(@Nullable String target) {
    if (count == 0) {
      throw new SqlError(
          3903, "The ROLLBACK TRANSACTION request has no corresponding BEGIN TRANSACTION.");
    }
    for (int i = savepoints.size() - 1; i >= 0; i--) {
      if (savepoints.get(i).name().equals(target)) {
        if (uncommittable) {
          throw new SqlError(
              3931,
              "The current transaction cannot be committed and cannot be rolled back to a savepoint.");
        }
        current(false).rollBackTo(savepoints.get(i).point());
        current(false).unlockTo(savepoints.get(i).point());
        savepoints.subList(i + 1, savepoints.size()).clear();
        return;
      }
    }
    if (target != null && !target.equals(name)) {
      throw new SqlError(
          6401,
          "Cannot roll back " + target + ". No transaction or savepoint of that name was found.");
    }
    abandon();
  }

  void save(String savepoint) {
    if (count == 0) {
      throw new SqlError(628, "Cannot issue SAVE TRANSACTION when there is no active transaction.");
    }
    requireCommittable();
    savepoints.add(new Saved(savepoint, current(false).savepoint()));
  }

  /** Rolls back the open transaction, if there is one. */
  void abandon() {
    if (count > 0) {
      current(false).rollBack();
      ended(false);
    }
  }

  /** Leaves the open transaction for a CATCH block to roll back. Others need not wait for that. */
  void makeUncommittable() {
    if (isDoomed()) {
      current(false).rollBackTo(Transaction.Savepoint.START);
    }
    uncommittable = count > 0;
  }

  void requireCommittable() {
    if (uncommittable) {
      throw new SqlError(
          3930,
          "The current transaction cannot be committed and cannot support operations that write to the log file. Roll back the transaction.");
    }
  }

  private void ended(boolean committed) {
    current = null;
    count = 0;
    uncommittable = false;
    savepoints.clear();
    if (sink != null) {
      sink.transactionEnded(committed);
    }
  }
}

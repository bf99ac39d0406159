package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Transaction;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The running request, as a system procedure, function or view may use it. */
public interface Work {
  Client client();

  /** The transaction of the statement under way. */
  Transaction transaction();

  /** Runs all of the action or none. Outside a transaction, it commits by itself. */
  void atomically(Consumer<Transaction> action);

  boolean inTransaction();

  /** Sends a message that is no failure. */
  void message(int number, String text);

  void result(List<ResultColumn> columns, List<@Nullable Object[]> rows);
}

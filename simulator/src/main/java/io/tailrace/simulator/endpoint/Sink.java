package io.tailrace.simulator.endpoint;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a request's output as it is produced. A call may block on a slow client or run a test's
 * hook, so the engine must hold no latch across one. {@link #statement} and {@link #row} may throw
 * {@link Cancelled}.
 */
public interface Sink {
  /** The row count of a statement that reports none, as under NOCOUNT. */
  long NO_COUNT = -1;

  /** Announces a statement just before it runs. */
  default void statement(String text) {}

  /** Starts a result set, which {@link #done} or {@link #error} ends. */
  void columns(List<ResultColumn> columns);

  /** Takes one value per column. The array is the caller's again after the call. */
  void row(@Nullable Object[] values);

  /** Ends a statement that succeeded. */
  default void done(Command command, long rowCount) {}

  /** Sends a message of severity 10 or less. The procedure is empty outside one. */
  default void info(SqlError message, String procedure, int line) {}

  /** Ends a statement that failed. Severity 20 or more also ends the connection. */
  void error(SqlError error, String procedure, int line);

  default void procedureStarted() {}

  default void procedureEnded(int status) {}

  default void databaseChanged(String database, Collation collation) {}

  /** Reports that the outermost transaction has begun. */
  default void transactionBegan() {}

  default void transactionEnded(boolean committed) {}

  /** Sends what has been produced so far, as NOWAIT asks. */
  default void flush() {}

  /** Whether the request should stop. Cheap enough to ask for every row. */
  default boolean cancelled() {
    return false;
  }
}

package io.tailrace.simulator.wire;

import io.tailrace.simulator.value.SqlError;
import java.util.function.Consumer;

/** The ways to disturb one request. Those that end it do so by throwing, and do not return. */
public interface Exchange {
  /** Answers with this error in place of running the request. */
  void refuse(SqlError error);

  /** Ends the request when the client cancels it or leaves. */
  void hang();

  /** Ends the request when the client leaves, and sends nothing more. */
  void fallSilent();

  /** Ends the request by dropping the connection. */
  void disconnect();

  /** Once this many rows are produced, sends them and runs the action. */
  void afterRows(long rows, Runnable action);

  void beforeStatement(Consumer<String> action);
}

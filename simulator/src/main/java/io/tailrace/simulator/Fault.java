package io.tailrace.simulator;

import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.wire.Exchange;
import java.util.function.Consumer;

/** What goes wrong with one request. */
public sealed interface Fault permits ExchangeFault {
  static Fault none() {
    return new ExchangeFault(exchange -> {});
  }

  /** Raises this error in place of running the request. */
  static Fault error(int number, String text) {
    return new ExchangeFault(exchange -> exchange.refuse(new SqlError(number, text)));
  }

  /** Waits until the request is cancelled or the connection is closed. */
  static Fault hang() {
    return new ExchangeFault(Exchange::hang);
  }

  /** Never answers, not even a cancel, as on a dead network. */
  static Fault silence() {
    return new ExchangeFault(Exchange::fallSilent);
  }

  /** Sends this many rows and drops the connection. A shorter response is not touched. */
  static Fault disconnectAfterRows(long rows) {
    return new ExchangeFault(exchange -> exchange.afterRows(rows, exchange::disconnect));
  }

  /**
   * Sends this many rows, counted over all result sets, runs the action and goes on. With 0 the
   * action runs before the first row.
   */
  static Fault afterRows(long rows, Runnable action) {
    return new ExchangeFault(exchange -> exchange.afterRows(rows, action));
  }

  /** Calls the action with the text of each statement of the request, just before it runs. */
  static Fault beforeStatement(Consumer<String> action) {
    return new ExchangeFault(exchange -> exchange.beforeStatement(action));
  }
}

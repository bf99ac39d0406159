package io.tailrace.engine.dispatch;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableStore;

/**
 * What a task finds where it runs.
 *
 * @param local whether that is the coordinator's process, so that small results may stay in memory
 */
public record TaskContext(
    Storage storage,
    TableStore tables,
    SourceReader source,
    Clock clock,
    Cancellation cancellation,
    Limits limits,
    boolean local) {

  /** The same for tasks that must leave no run in memory. */
  public TaskContext spillingAll() {
    return new TaskContext(storage, tables, source, clock, cancellation, limits, false);
  }

  TaskContext with(Cancellation own, Limits ownLimits) {
    return new TaskContext(storage, tables, source, clock, own, ownLimits, local);
  }
}

package io.tailrace.engine.dispatch;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableStore;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a task finds where it runs.
 *
 * @param reader of the task's own source; null if it reads none
 * @param local whether that is the coordinator's process, so that small results may stay in memory
 */
public record TaskContext(
    Storage storage,
    TableStore tables,
    @Nullable SourceReader reader,
    Clock clock,
    Cancellation cancellation,
    Limits limits,
    boolean local) {

  public SourceReader source() {
    return Objects.requireNonNull(reader);
  }

  /** The same for tasks that must leave no run in memory. */
  public TaskContext spillingAll() {
    return new TaskContext(storage, tables, reader, clock, cancellation, limits, false);
  }

  TaskContext with(@Nullable SourceReader source, Cancellation own, Limits ownLimits) {
    return new TaskContext(storage, tables, source, clock, own, ownLimits, local);
  }
}

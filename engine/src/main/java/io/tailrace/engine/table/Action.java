package io.tailrace.engine.table;

import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.dispatch.Task;
import java.time.Duration;
import java.util.function.BiFunction;

/**
 * A task that a table calls for, and the event that its result is.
 *
 * @param key the same for as long as the same work is called for
 */
public record Action<R>(
    Kind kind,
    Object key,
    Lane lane,
    Priority priority,
    Task<R> task,
    BiFunction<R, Duration, TableEvent> event) {
  public enum Kind {
    OPEN,
    READ,
    MERGE,
    PUBLISH,
    COMMIT,
    STAGE,
    /**
     * It must not start before the table's other tasks have ended, since they write where it
     * deletes.
     */
    CLEAR
  }

  @SuppressWarnings("unchecked") // The outcome is that of this action's task.
  public TableEvent eventOf(Outcome outcome) {
    if (outcome instanceof Outcome.Done done) {
      return event.apply((R) done.result(), done.took());
    }
    return new TableEvent.TaskFailed(kind, outcome.cause());
  }
}

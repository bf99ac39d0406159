package io.tailrace.pipeline.task;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Clock;
import java.io.Serializable;
import java.time.Duration;

/** How one task ended. */
public sealed interface Outcome extends Serializable {
  record Done(Serializable result, Duration took) implements Outcome {}

  record Failed(RuntimeException failure) implements Outcome {}

  /** It was cancelled, or never started. */
  record Unfinished() implements Outcome {}

  static Outcome of(Task<?> task, TaskContext context, Clock clock) {
    Duration started = clock.ticks();
    try {
      context.cancellation().check();
      return new Done(task.run(context), clock.ticks().minus(started));
    } catch (RuntimeException failure) {
      return context.cancellation().isCancelled() ? new Unfinished() : new Failed(failure);
    } catch (OutOfMemoryError failure) {
      return new Failed(TailraceException.of(failure));
    }
  }
}

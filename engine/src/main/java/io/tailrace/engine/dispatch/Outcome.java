package io.tailrace.engine.dispatch;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Clock;
import java.io.Serializable;
import java.time.Duration;

/** How one task ended. */
public sealed interface Outcome extends Serializable {
  record Done(Object result, Duration took) implements Outcome {}

  record Failed(RuntimeException failure) implements Outcome {}

  /** It was cancelled. It may have taken effect all the same. */
  record Cancelled() implements Outcome {}

  /** Why it has no result. */
  default RuntimeException cause() {
    return this instanceof Failed failed ? failed.failure() : new Cancellation.Cancelled();
  }

  static Outcome of(Task<?> task, TaskContext context) {
    Clock clock = context.clock();
    Duration started = clock.ticks();
    try {
      context.cancellation().check();
      return new Done(task.run(context), clock.ticks().minus(started));
    } catch (RuntimeException failure) {
      return context.cancellation().isCancelled() ? new Cancelled() : new Failed(failure);
    } catch (OutOfMemoryError failure) {
      return new Failed(TailraceException.of(failure));
    }
  }
}

package io.tailrace.engine.dispatch;

import io.tailrace.core.error.Cancellation;
import java.time.Duration;
import java.util.Optional;

/** Where tasks run. It starts each at once: the limits are the {@link Dispatcher}'s. */
public interface Workers extends AutoCloseable {

  /** How many heavy tasks it can run at once. On a cluster that changes as executors come. */
  int parallelism();

  /** Every task ends in one completion, also if its context is cancelled. */
  void start(long id, Task<?> task, Lane lane, TaskContext context);

  /** Waits for the next completion, no longer than that or than the cancellation. */
  Optional<Completion> next(Duration atMost, Cancellation cancellation);

  @Override
  void close();
}

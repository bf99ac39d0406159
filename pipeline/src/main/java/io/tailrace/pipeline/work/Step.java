package io.tailrace.pipeline.work;

import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.task.Task;
import java.io.Serializable;
import java.time.Duration;
import java.util.function.BiConsumer;

/** A task, and what the driver does with its result and the time that it took. */
public record Step<R extends Serializable>(Task<R> task, BiConsumer<R, Duration> then) {
  @SuppressWarnings("unchecked") // The outcome is that of this step's own task.
  public void complete(Outcome.Done outcome) {
    then.accept((R) outcome.result(), outcome.took());
  }
}

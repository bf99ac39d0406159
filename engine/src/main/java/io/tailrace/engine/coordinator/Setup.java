package io.tailrace.engine.coordinator;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Source;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.job.TaskLimits;
import io.tailrace.engine.table.Moment;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * What an update works with.
 *
 * @param ids gives fresh ids
 */
public record Setup(
    PipelineSpec pipeline,
    Source source,
    Dispatcher dispatcher,
    Deadline deadline,
    Supplier<String> ids,
    Observer observer) {

  /** Asks the source what it holds, and gives up at the deadline even if that hangs. */
  public Source.Discovery discover() {
    return dispatcher.call(context -> source.discover(context.cancellation()), Lane.CONTROL);
  }

  Clock clock() {
    return dispatcher.context().clock();
  }

  Duration patience() {
    return dispatcher.limits().patience();
  }

  Moment moment() {
    TaskLimits limits =
        new TaskLimits(dispatcher.limits(), dispatcher.parallelism(), deadline.stepTime());
    return new Moment(clock().now(), clock().ticks(), limits, ids);
  }
}

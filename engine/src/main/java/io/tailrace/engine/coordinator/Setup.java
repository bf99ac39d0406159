package io.tailrace.engine.coordinator;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Sources;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.job.TaskLimits;
import io.tailrace.engine.table.Moment;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * What an update works with.
 *
 * @param ids gives fresh ids
 */
public record Setup(
    PipelineSpec pipeline,
    Sources sources,
    Dispatcher dispatcher,
    Deadline deadline,
    Supplier<String> ids,
    Observer observer) {

  /** Asks what the databases hold, and gives up at the deadline even if that hangs. */
  public List<Sources.Discovery> discover() {
    List<String> names =
        sources.areMany()
            ? dispatcher.call(context -> sources.databases(context.cancellation()), Lane.CONTROL)
            : List.of("");
    return dispatcher.callAll(
        names.stream()
            .<Task<Sources.Discovery>>map(
                name -> context -> sources.discover(name, context.cancellation()))
            .toList(),
        pollLane());
  }

  /** Many databases take turns on all connections, since one would be too slow for them. */
  Lane pollLane() {
    return sources.areMany() ? Lane.SMALL_READ : Lane.CONTROL;
  }

  /** Whether no table can go on after this failure. */
  boolean endsUpdate(RuntimeException failure) {
    return !sources.areMany() && TailraceException.concernsAllTables(failure);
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

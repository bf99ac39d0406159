package io.tailrace.pipeline.update;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.task.Limits;
import io.tailrace.pipeline.task.SystemClock;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.storage.Storages;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** What an update is given from outside. Tests replace any of it. */
public record Environment(
    Clock clock, Storage storage, Supplier<TaskRunner> runner, IntFunction<Limits> tuning) {

  public static Environment of(PipelineSpec pipeline) {
    Clock clock = new SystemClock();
    return new Environment(
        clock,
        Storages.open(pipeline.storage(), pipeline.storageOptions()),
        () -> TaskRunner.open(pipeline, clock),
        Limits::forParallelism);
  }
}

package io.tailrace.pipeline.update;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.seam.Clock;
import io.tailrace.core.seam.Storage;
import io.tailrace.delta.storage.Storages;
import io.tailrace.pipeline.task.SystemClock;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.task.Tuning;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** What an update is given from outside. Tests replace any of it. */
public record Seams(
    Clock clock, Storage storage, Supplier<TaskRunner> runner, IntFunction<Tuning> tuning) {

  public static Seams of(PipelineSpec pipeline) {
    Clock clock = new SystemClock();
    return new Seams(
        clock,
        Storages.open(pipeline.storage(), pipeline.storageOptions()),
        () -> TaskRunner.open(pipeline, clock),
        Tuning::forParallelism);
  }
}

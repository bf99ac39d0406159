package io.tailrace.pipeline.update;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.DeltaTableStore;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.dispatch.Workers;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.storage.Storages;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * What an update is given from outside. Tests replace any of it.
 *
 * @param limits for a parallelism
 */
public record Environment(
    Clock clock, Storage storage, Supplier<Workers> workers, IntFunction<Limits> limits) {
  public static Environment of(PipelineSpec pipeline) {
    Clock clock = new SystemClock();
    return new Environment(
        clock,
        Storages.open(pipeline.storage(), pipeline.storageOptions()),
        () -> EngineProvider.workers(pipeline, clock),
        Limits::forParallelism);
  }

  public Environment withStorage(Storage other) {
    return new Environment(clock, other, workers, limits);
  }

  /** The caller closes it. */
  public SqlServer connect(ConnectionSpec connection) {
    return new SqlServer(connection, limits.apply(1).retryDelay());
  }

  /** What a task finds in this process. */
  public TaskContext context(SourceReader source, int parallelism, Cancellation cancellation) {
    return new TaskContext(
        storage,
        new DeltaTableStore(storage),
        source,
        clock,
        cancellation,
        limits.apply(parallelism),
        true);
  }
}

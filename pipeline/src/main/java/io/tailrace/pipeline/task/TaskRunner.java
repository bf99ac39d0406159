package io.tailrace.pipeline.task;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.EngineSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;

/** An engine. */
public interface TaskRunner extends AutoCloseable {
  /** How an engine other than the embedded one is found, through {@link ServiceLoader}. */
  interface Provider {
    EngineSpec.Type type();

    TaskRunner open(PipelineSpec pipeline);
  }

  /** How many tasks it runs at once. */
  int parallelism();

  /**
   * Runs tasks and gives their outcomes in the same order. At the context's cancellation it returns
   * at once, with the outcomes that it has.
   */
  List<Outcome> runAll(List<? extends Task<?>> tasks, TaskContext driver);

  /**
   * As {@link #runAll}, but an engine that can returns at once and runs them beside later calls.
   */
  default CompletableFuture<List<Outcome>> start(
      List<? extends Task<?>> tasks, TaskContext driver) {
    return CompletableFuture.completedFuture(runAll(tasks, driver));
  }

  @Override
  void close();

  static TaskRunner open(PipelineSpec pipeline, Clock clock) {
    EngineSpec.Type type = pipeline.engine().type();
    if (type == EngineSpec.Type.EMBEDDED) {
      return new ThreadRunner(
          parallelism(pipeline, Runtime.getRuntime().availableProcessors()), clock);
    }
    for (Provider provider : ServiceLoader.load(Provider.class)) {
      if (provider.type() == type) {
        return provider.open(pipeline);
      }
    }
    throw new TailraceException(
        ErrorCode.INVALID_PIPELINE,
        "The pipeline has engine.type spark, but the Spark engine is not on the class path.",
        "Run it with spark-submit tailrace-spark.jar, or with ./tailrace in a checkout; or use engine.type embedded.");
  }

  static int parallelism(PipelineSpec pipeline, int slots) {
    return pipeline
        .engine()
        .parallelism()
        .orElse(Math.min(slots, pipeline.connection().maxConnections()));
  }
}

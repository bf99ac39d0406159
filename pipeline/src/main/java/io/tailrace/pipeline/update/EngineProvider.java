package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.EngineSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.engine.dispatch.Workers;
import java.util.ServiceLoader;

/** An engine other than the embedded one. It is found through {@link ServiceLoader}. */
public interface EngineProvider {
  EngineSpec.Type type();

  Workers open(PipelineSpec pipeline);

  /** The configured parallelism, or else what both the slots and the connections allow. */
  static int parallelism(PipelineSpec pipeline, int slots) {
    return pipeline
        .engine()
        .parallelism()
        .orElse(Math.min(slots, pipeline.connection().maxConnections()));
  }

  /** The workers of the pipeline's engine. */
  static Workers workers(PipelineSpec pipeline, Clock clock) {
    EngineSpec.Type type = pipeline.engine().type();
    if (type == EngineSpec.Type.EMBEDDED) {
      return new ThreadWorkers(
          parallelism(pipeline, Runtime.getRuntime().availableProcessors()), clock);
    }
    for (EngineProvider provider : ServiceLoader.load(EngineProvider.class)) {
      if (provider.type() == type) {
        return provider.open(pipeline);
      }
    }
    throw new TailraceException(
        ErrorCode.INVALID_PIPELINE,
        "The pipeline has engine.type spark, but the Spark engine is not on the class path.",
        "Run it with spark-submit tailrace-spark.jar, or with ./tailrace in a checkout; or use engine.type embedded.");
  }
}

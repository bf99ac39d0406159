package io.tailrace.spark.engine;

import io.tailrace.core.model.EngineSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.pipeline.task.TaskRunner;

/** Answers for {@code engine.type: spark}. */
public final class SparkEngine implements TaskRunner.Provider {
  @Override
  public EngineSpec.Type type() {
    return EngineSpec.Type.SPARK;
  }

  @Override
  public TaskRunner open(PipelineSpec pipeline) {
    return new SparkRunner(pipeline, new Cluster(pipeline));
  }
}

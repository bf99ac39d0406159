package io.tailrace.engine.store;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.state.PipelineState;

/** Replaces the pipeline's state, which publishes its cut. */
public record SaveStateTask(PipelineSpec pipeline, PipelineState state) implements Task<Boolean> {
  @Override
  public Boolean run(TaskContext context) {
    state.write(pipeline, context.storage());
    return true;
  }
}

package io.tailrace.engine.store;

import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.staging.StagingStore;

/** Removes a staging folder. */
public record ClearTask(String folder) implements Task<Boolean> {
  @Override
  public Boolean run(TaskContext context) {
    new StagingStore(context.storage()).discard(folder);
    return true;
  }
}

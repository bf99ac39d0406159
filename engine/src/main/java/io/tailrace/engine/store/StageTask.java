package io.tailrace.engine.store;

import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.staging.StagingStore;
import java.util.Set;

/**
 * Makes a job's progress durable, so that another update can go on from there.
 *
 * @param durable the files that an earlier staging has synced
 */
public record StageTask(Job job, String folder, Set<String> durable)
    implements Task<StagingStore.Saved> {
  @Override
  public StagingStore.Saved run(TaskContext context) {
    return new StagingStore(context.storage()).save(job, folder, durable);
  }
}

package io.tailrace.engine.store;

import io.tailrace.core.select.Selected;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.job.JobTable;
import io.tailrace.engine.staging.StagingStore;
import io.tailrace.engine.state.LoadedTable;
import java.util.Optional;

/**
 * Loads a table and its staged job.
 *
 * @param staging whether its staging folder may exist
 * @param refresh whether the user has asked for its full refresh
 */
public record OpenTask(JobTable table, boolean staging, boolean refresh)
    implements Task<OpenTask.Opened> {
  /** What is stored. A staging folder with no job that fits the table is litter. */
  public record Opened(Optional<LoadedTable> table, Optional<Job> job, boolean litter) {}

  @Override
  public Opened run(TaskContext context) {
    Selected selected = table.selected();
    if (selected.refusal().isPresent()) {
      throw selected.refusal().get();
    }
    if (refresh) {
      context.tables().dropTornCommit(table.folder());
    }
    Optional<LoadedTable> loaded = context.tables().load(table.folder()).map(table::loaded);
    if (loaded.isEmpty() && context.tables().holdsForeignFiles(table.folder())) {
      throw LoadedTable.foreign(selected, "files that Tailrace did not write");
    }
    Optional<Job> job =
        staging
            ? new StagingStore(context.storage())
                .load(table.stagingFolder())
                .filter(staged -> staged.buildsOn(loaded))
            : Optional.empty();
    return new Opened(loaded, job, staging && job.isEmpty());
  }
}

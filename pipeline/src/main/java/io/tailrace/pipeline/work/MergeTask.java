package io.tailrace.pipeline.work;

import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.run.RunMerger;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import java.io.Serializable;
import java.util.List;

/** Merges the rows that some runs of one kind have in a key range into one run. */
record MergeTask(List<Run> runs, KeyRange keys, TableLayout layout, String folder)
    implements Task<MergeTask.Merged> {

  /** None if the range has no rows. */
  record Merged(List<Run> runs) implements Serializable {}

  @Override
  public Merged run(TaskContext context) {
    try (LargeValues.Turn unused = LargeValues.turn()) {
      return new Merged(RunMerger.merge(runs, keys, layout, folder, context).stream().toList());
    }
  }
}

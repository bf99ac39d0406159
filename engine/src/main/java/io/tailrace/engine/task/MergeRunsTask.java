package io.tailrace.engine.task;

import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunMerger;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.List;

/** Merges the rows that some runs of one kind have in a key range into one run, or into none. */
public record MergeRunsTask(List<SortedRun> runs, KeyRange keys, TableLayout layout, String folder)
    implements Task<List<SortedRun>>, Serializable {
  @Override
  public List<SortedRun> run(TaskContext context) {
    try (LargeValues.Turn unused = LargeValues.turn()) {
      return RunMerger.merge(runs, keys, layout, folder, context).stream().toList();
    }
  }
}

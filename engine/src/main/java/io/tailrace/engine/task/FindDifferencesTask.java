package io.tailrace.engine.task;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.List;

/** Holds the stored rows of one key range against the source's, and yields runs of repairs. */
public record FindDifferencesTask(
    ApplyPlan plan, List<SortedRun> runs, KeyRange keys, String stagingFolder)
    implements Task<List<SortedRun>>, Serializable {
  @Override
  public List<SortedRun> run(TaskContext context) {
    try (LargeValues.Turn unused = LargeValues.turn();
        RunWriter repairs = new RunWriter(RowKind.REPAIR, plan.layout(), stagingFolder, context)) {
      Merge.differences(
          plan, MergeTask.inputs(runs, plan.layout(), keys, context), repairs::accept);
      return repairs.finish();
    }
  }
}

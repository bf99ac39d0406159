package io.tailrace.engine.spill;

import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.SortedMerge;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.dispatch.TaskContext;
import java.util.List;
import java.util.Optional;

/** Writes one run of any length from the rows of several. */
public final class RunMerger {
  private RunMerger() {}

  /** Rows with equal keys keep the order of their runs. Empty if the range has no rows. */
  public static Optional<SortedRun> merge(
      List<SortedRun> runs, KeyRange keys, TableLayout layout, String folder, TaskContext context) {
    if (runs.isEmpty()) {
      return Optional.empty();
    }
    RowKind kind = runs.get(0).kind();
    try (RunFile file = new RunFile(kind, folder, context)) {
      SortedMerge.run(
          runs.stream().map(run -> new RunReader(run, layout, keys, context)).toList(),
          kind.types(layout),
          file::write);
      return file.finish();
    }
  }
}

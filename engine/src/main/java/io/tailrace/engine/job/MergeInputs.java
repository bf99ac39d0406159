package io.tailrace.engine.job;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.schema.Reshape;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.spill.SortedRun;
import java.util.List;
import java.util.Set;

/**
 * What is merged into what. It follows from the job and the table, so it is not staged.
 *
 * @param filesToCompact the paths of the files that a compaction merges
 * @param removals how many of the changes are deletes and before images
 */
record MergeInputs(
    MergeBase base,
    ApplyPlan plan,
    List<SortedRun> snapshot,
    List<SortedRun> changes,
    long removals,
    long earliestChangeMicros,
    Set<String> filesToCompact) {

  /** Which of the table's rows the merge concerns. */
  enum Scope {
    NONE,
    /** All go, unread. */
    REPLACED,
    ALL,
    FILES_TO_COMPACT,
    CHANGED_KEYS
  }

  TableLayout layout() {
    return plan.layout();
  }

  Reshape reshape() {
    return Reshape.between(
        base.loaded().map(table -> table.state().layout()).orElse(layout()), layout());
  }

  Scope scope() {
    ScdType mode = layout().scdType();
    if (base.loaded().isEmpty()) {
      return Scope.NONE;
    }
    if (plan.withSnapshot() && mode == ScdType.SCD_TYPE_1) {
      return Scope.REPLACED;
    }
    if (reshape().rewritesFiles() || (plan.withSnapshot() && mode == ScdType.SCD_TYPE_2)) {
      return Scope.ALL;
    }
    if (!filesToCompact.isEmpty()) {
      return Scope.FILES_TO_COMPACT;
    }
    return !layout().identity().isEmpty()
            && !changes.isEmpty()
            && (layout().hasKey() || removals > 0)
        ? Scope.CHANGED_KEYS
        : Scope.NONE;
  }

  KeyRange keysOf(DataFile file) {
    return base.snapshot()
        .orElseThrow()
        .keyRange(file, layout().keyFingerprint(), layout().keyNames())
        .orElse(KeyRange.ALL);
  }
}

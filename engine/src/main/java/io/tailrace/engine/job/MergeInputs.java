package io.tailrace.engine.job;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.Recording;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.AddedColumns;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.schema.Reshape;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.spill.SortedRun;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * What is merged into what. It follows from the job and the table, so it is not staged.
 *
 * @param filesToCompact the paths of the files that a compaction merges
 * @param mayBeDropped whether only its new files will tell if they are worth a commit
 * @param removals how many of the changes are deletes and before images
 */
record MergeInputs(
    MergeBase base,
    ApplyPlan plan,
    List<SortedRun> snapshot,
    List<SortedRun> changes,
    long removals,
    long earliestChangeMicros,
    Set<String> filesToCompact,
    Instant syncedAt,
    Lsn position,
    boolean mayBeDropped,
    Stage stage) {

  enum Stage {
    /** The source's rows are merged as they are. */
    DIRECT,
    /** They are held against the stored ones. */
    COMPARING,
    /** The changes are the {@link Differences} that were found. */
    DIFFERENCES
  }

  /** Which of the table's rows the merge concerns. */
  enum Scope {
    NONE,
    /** All go, unread. */
    REPLACED,
    ALL,
    FILES_TO_COMPACT,
    CHANGED_KEYS
  }

  /** What is merged at that point of a comparison. */
  MergeInputs at(Differences found) {
    // Keys that are not among the differences must stay as they are, and not pass for deleted.
    ApplyPlan ofRepairs =
        refreshesCurrentRows()
            ? plan
            : new ApplyPlan(
                plan.table(),
                plan.captureInstance(),
                layout(),
                plan.overlap(),
                false,
                false,
                plan.presentRows());
    return found.isDone()
        ? new MergeInputs(
            base,
            ofRepairs,
            List.of(),
            found.runs(),
            found.runs().size(),
            earliestChangeMicros,
            filesToCompact,
            syncedAt,
            position,
            mayBeDropped,
            Stage.DIFFERENCES)
        : new MergeInputs(
            base,
            plan,
            snapshot,
            changes,
            removals,
            earliestChangeMicros,
            filesToCompact,
            syncedAt,
            position,
            mayBeDropped,
            Stage.COMPARING);
  }

  TableLayout layout() {
    return plan.layout();
  }

  Reshape reshape() {
    return refreshesCurrentRows()
        ? Reshape.byName(storedLayout(), layout())
        : Reshape.between(storedLayout(), layout());
  }

  /** Whether its {@link Differences} can be told, and are worth finding. */
  boolean isComparable() {
    if (base.loaded().isEmpty() || layout().scdType() == ScdType.APPEND_ONLY) {
      return false;
    }
    if (layout().scdType() == ScdType.SCD_TYPE_2) {
      // History needs each change by itself, and a snapshot also empties its excluded columns.
      return plan.withSnapshot()
          && changes.isEmpty()
          && storedLayout().fields().equals(layout().fields())
          && layout().columns().stream()
              .noneMatch(column -> column.status() == StoredColumn.Status.EXCLUDED)
          && !base.loaded().get().state().position().lsn().isAfter(position);
    }
    if (!plan.withSnapshot()) {
      return layout().hasKey() && !changes.isEmpty();
    }
    TableLayout stored = storedLayout();
    boolean sameKey =
        layout().key().stream().map(reshape().sources()::get).toList().equals(stored.key());
    // Without their mark, deleted rows would pass for live ones.
    boolean losesMark = stored.added().softDeletes() && !layout().added().softDeletes();
    // Other columns mean that about every file is written anew, which only a reader of changes
    // minds.
    return sameKey
        && !losesMark
        && (stored.fields().equals(layout().fields())
            || base.schema().changeDataFeed()
            || !stored.added().equals(AddedColumns.NONE));
  }

  Scope scope() {
    if (base.loaded().isEmpty()) {
      return Scope.NONE;
    }
    if (stage == Stage.COMPARING) {
      return plan.withSnapshot() ? Scope.ALL : Scope.CHANGED_KEYS;
    }
    if (stage == Stage.DIRECT && refreshesCurrentRows()) {
      return Scope.REPLACED;
    }
    if (rewritesFiles() || (plan.withSnapshot() && layout().scdType() == ScdType.SCD_TYPE_2)) {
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

  /** Whether only the rows of changed keys are read, and not their whole files. */
  boolean sparesFiles() {
    return base.schema().deletionVectors() || stage == Stage.COMPARING;
  }

  Recording recording() {
    // Under a unique key a change always replaces or removes the row, so its values may not be
    // needed.
    boolean onlyKeys =
        base.schema().deletionVectors()
            && stage != Stage.COMPARING
            && layout().scdType() == ScdType.SCD_TYPE_1
            && layout().keyStaysUnique()
            && layout().spellings().isEmpty()
            && layout().added().equals(AddedColumns.NONE)
            && !base.schema().changeDataFeed();
    return new Recording(syncedAt, position, !onlyKeys, reshape().losesValues());
  }

  KeyRange keysOf(DataFile file) {
    return base.snapshot()
        .orElseThrow()
        .keyRange(file, layout().keyFingerprint(), layout().exactKeyNames())
        .orElse(KeyRange.ALL);
  }

  private boolean rewritesFiles() {
    TableLayout stored = storedLayout();
    return !stored.added().equals(layout().added())
        || reshape().rewritesFiles(base.schema()::widens)
        // The files' key ranges are still in the terms of the stored layout.
        || (stage == Stage.DIFFERENCES
            && !changes.isEmpty()
            && !stored.keyFingerprint().equals(layout().keyFingerprint()));
  }

  boolean refreshesCurrentRows() {
    return plan.withSnapshot() && layout().scdType() == ScdType.SCD_TYPE_1;
  }

  private TableLayout storedLayout() {
    return base.loaded().map(table -> table.state().layout()).orElse(layout());
  }
}

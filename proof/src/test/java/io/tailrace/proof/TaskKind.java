package io.tailrace.proof;

import io.tailrace.engine.coordinator.PollTask;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.store.ClearTask;
import io.tailrace.engine.store.CommitTask;
import io.tailrace.engine.store.ExpireTask;
import io.tailrace.engine.store.OpenTask;
import io.tailrace.engine.store.PlanMergeTask;
import io.tailrace.engine.store.PublishTask;
import io.tailrace.engine.store.StageTask;
import io.tailrace.engine.task.FindDifferencesTask;
import io.tailrace.engine.task.MergeRunsTask;
import io.tailrace.engine.task.MergeTask;
import io.tailrace.engine.task.ReadAffectedRowsTask;
import io.tailrace.engine.task.ReadChangesTask;
import io.tailrace.engine.task.ReadIntactFilesTask;
import io.tailrace.engine.task.SnapshotTasks;
import io.tailrace.engine.task.SplitChangesTask;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What a task does. Faults are aimed by this, so that rewording a query changes nothing. */
public enum TaskKind {
  POLL,
  CHANGES,
  SNAPSHOT,
  OPEN,
  MERGE,
  PUBLISH,
  COMMIT,
  STAGE,
  CLEAR,
  EXPIRE,
  /** The discovery, the pipeline's state and its events. */
  OTHER;

  public static TaskKind of(Task<?> task) {
    if (task instanceof PollTask) {
      return POLL;
    } else if (task instanceof ReadChangesTask || task instanceof SplitChangesTask) {
      return CHANGES;
    } else if (task.getClass().getEnclosingClass() == SnapshotTasks.class) {
      return SNAPSHOT;
    } else if (task instanceof OpenTask) {
      return OPEN;
    } else if (task instanceof PlanMergeTask
        || task instanceof MergeTask
        || task instanceof MergeRunsTask
        || task instanceof FindDifferencesTask
        || task instanceof ReadIntactFilesTask
        || task instanceof ReadAffectedRowsTask) {
      return MERGE;
    } else if (task instanceof PublishTask) {
      return PUBLISH;
    } else if (task instanceof CommitTask) {
      return COMMIT;
    } else if (task instanceof StageTask) {
      return STAGE;
    } else if (task instanceof ClearTask) {
      return CLEAR;
    }
    return task instanceof ExpireTask || task instanceof ExpireTask.OfPipeline ? EXPIRE : OTHER;
  }

  /** The names of the source tables that a task works for, where that can be told. */
  public static Set<String> tableOf(Task<?> task) {
    if (task instanceof ReadChangesTask read) {
      return read.parts().stream()
          .map(part -> part.read().table().table())
          .collect(Collectors.toCollection(TreeSet::new));
    }
    String name = null;
    if (task instanceof SplitChangesTask tile) {
      name = tile.read().table().table();
    } else if (task instanceof SnapshotTasks.Read read) {
      name = read.source().table().table();
    } else if (task instanceof SnapshotTasks.FindBounds bounds) {
      name = bounds.source().table().table();
    } else if (task instanceof OpenTask open) {
      name = open.table().folder();
    } else if (task instanceof PlanMergeTask plan) {
      name = plan.table().folder();
    } else if (task instanceof MergeRunsTask merge) {
      name = merge.folder();
    } else if (task instanceof ReadAffectedRowsTask read) {
      name = read.tableFolder();
    } else if (task instanceof ReadIntactFilesTask read) {
      name = read.all().tableFolder();
    } else if (task instanceof FindDifferencesTask find) {
      name = find.stagingFolder();
    } else if (task instanceof MergeTask merge) {
      name = merge.directory();
    } else if (task instanceof PublishTask publish) {
      name = publish.tableFolder();
    } else if (task instanceof CommitTask commit) {
      name = commit.base().table().folder();
    } else if (task instanceof StageTask stage) {
      name = stage.folder();
    } else if (task instanceof ClearTask clear) {
      name = clear.folder();
    }
    return name == null
        ? Set.of()
        : Set.of(name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('.')) + 1));
  }
}

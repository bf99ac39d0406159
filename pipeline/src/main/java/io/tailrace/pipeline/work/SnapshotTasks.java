package io.tailrace.pipeline.work;

import io.tailrace.core.apply.ApplyErrors;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.run.RunWriter;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.sqlserver.SnapshotReader;
import java.io.Serializable;
import java.util.List;

/** The tasks that read a source table. */
final class SnapshotTasks {
  private SnapshotTasks() {}

  record Bounds(List<List<String>> values) implements Serializable {}

  record Rows(SnapshotRead read, List<Run> runs) implements Serializable {}

  record FindBounds(SnapshotSource source, SnapshotSplit region, long rowsEach, int count)
      implements Task.OfSource<Bounds> {
    @Override
    public Bounds run(TaskContext context) {
      return new Bounds(reader(context).bounds(source, region, rowsEach, count));
    }
  }

  record Read(
      SnapshotSource source,
      SnapshotSplit chunk,
      boolean allowTableLock,
      TableLayout layout,
      String folder)
      implements Task.OfSource<Rows> {
    @Override
    public Rows run(TaskContext context) {
      try (RunWriter runs = new RunWriter(RowKind.SNAPSHOT, layout, folder, context)) {
        SnapshotRead read =
            layout.hasKey()
                ? reader(context).read(source, chunk, runs)
                : reader(context).readWhole(source, allowTableLock, runs);
        return new Rows(read, runs.finish());
      }
    }
  }

  /** In the overlap a second row for a key looks like a replayed insert, so the server is asked. */
  record RequireUniqueKey(SnapshotSource source, TableLayout layout)
      implements Task.OfSource<Boolean> {
    @Override
    public Boolean run(TaskContext context) {
      List<String> key = layout.sourceKeyNames();
      if (reader(context).hasDuplicates(source, key)) {
        throw ApplyErrors.keyNotUnique(source.table(), key);
      }
      return true;
    }
  }

  private static SnapshotReader reader(TaskContext context) {
    return context.source().snapshots(context.cancellation());
  }
}

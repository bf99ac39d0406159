package io.tailrace.engine.task;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableSchema;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunReader;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges the runs' rows in one key range into new data files. */
public record MergeTask(
    ApplyPlan plan, TableSchema schema, String directory, List<SortedRun> runs, KeyRange keys)
    implements Task<MergeTask.Written>, Serializable {
  /** Append-only files are never rewritten for a change, so they may suit their readers. */
  private static final int APPEND_FILE_FACTOR = 4;

  public record Written(List<DataFile> files, Merge.Counts counts) implements Serializable {}

  /** The uncompressed rows that one file should hold. */
  public static long fileBytes(TableLayout layout, Limits limits) {
    return limits.fileBytes() * (layout.identity().isEmpty() ? APPEND_FILE_FACTOR : 1);
  }

  @Override
  public Written run(TaskContext context) {
    List<Merge.Input> inputs =
        runs.stream()
            .map(
                run ->
                    new Merge.Input(run.kind(), new RunReader(run, plan.layout(), keys, context)))
            .toList();
    try (LargeValues.Turn unused = LargeValues.turn();
        RollingWriter writer = new RollingWriter(this, context)) {
      Merge.Counts counts = Merge.run(plan, inputs, writer::write);
      writer.endFile();
      return new Written(writer.files, counts);
    }
  }

  /** A piece is planned to be one file. Where its keys are spread unevenly, it becomes several. */
  private static final class RollingWriter implements AutoCloseable {
    final List<DataFile> files = new ArrayList<>();
    private final MergeTask task;
    private final TaskContext context;
    private TableStore.@Nullable FileWriter open;
    private long sizeBytes;

    RollingWriter(MergeTask task, TaskContext context) {
      this.task = task;
      this.context = context;
    }

    void write(ColumnBatch batch) {

      if (open == null) {
        open = context.tables().write(task.directory, task.schema);

        sizeBytes = 0;
      }
      if (isSorted()) {
        open.writeSorted(batch);
      } else {
        open.write(batch);
      }
      sizeBytes += batch.sizeBytes();
      if (sizeBytes >= 2 * fileBytes(task.plan.layout(), context.limits())) {
        endFile();
      }
    }

    void endFile() {
      if (open != null) {
        files.add(
            isSorted() ? open.finishSorted(task.plan.layout().keyFingerprint()) : open.finish());
        open = null;
      }
    }

    private boolean isSorted() {
      return !task.plan.layout().identity().isEmpty();
    }

    @Override
    public void close() {
      if (open != null) {
        open.close();
      }
    }
  }
}

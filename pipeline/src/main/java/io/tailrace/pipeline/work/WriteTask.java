package io.tailrace.pipeline.work;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.spi.DataFile;
import io.tailrace.delta.DataFileWriter;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.run.RunReader;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges the runs' rows in one key range into new data files. */
record WriteTask(
    ApplyPlan plan, DeltaSchema format, String directory, List<Run> runs, KeyRange keys)
    implements Task<WriteTask.Written> {

  record Written(List<DataFile> files, Merge.Counts counts) implements Serializable {}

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
    private final WriteTask task;
    private final TaskContext context;
    private @Nullable DataFileWriter open;
    private long sizeBytes;

    RollingWriter(WriteTask task, TaskContext context) {
      this.task = task;
      this.context = context;
    }

    void write(ColumnBatch batch) {

      if (open == null) {
        open = DataFileWriter.create(context.storage(), task.directory, task.format);

        sizeBytes = 0;
      }
      if (isSorted()) {
        open.writeSorted(batch);
      } else {
        open.write(batch);
      }
      sizeBytes += batch.sizeBytes();
      if (sizeBytes >= 2 * Rewrite.fileBytes(task.plan.layout(), context.tuning())) {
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

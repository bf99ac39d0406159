package io.tailrace.engine.task;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.Recording;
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
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the runs' rows in one key range into new data files, and into change files too if asked.
 */
public record MergeTask(
    ApplyPlan plan,
    Recording recording,
    TableSchema schema,
    boolean withChangeFiles,
    String directory,
    List<SortedRun> runs,
    KeyRange keys)
    implements Task<MergeTask.Written>, Serializable {
  /** Append-only files are never rewritten for a change, so they may suit their readers. */
  private static final int APPEND_FILE_FACTOR = 4;

  public record Written(List<DataFile> files, List<DataFile> changeFiles, Merge.Counts counts)
      implements Serializable {}

  /** The uncompressed rows that one file should hold. */
  public static long fileBytes(TableLayout layout, Limits limits) {
    return limits.fileBytes() * (layout.identity().isEmpty() ? APPEND_FILE_FACTOR : 1);
  }

  @Override
  public Written run(TaskContext context) {
    long mostBytes = 2 * fileBytes(plan.layout(), context.limits());
    TableStore tables = context.tables();
    try (LargeValues.Turn unused = LargeValues.turn();
        RollingWriter rows =
            new RollingWriter(
                () -> tables.write(directory, schema),
                mostBytes,
                plan.layout().identity().isEmpty() ? null : plan.layout().keyFingerprint());
        RollingWriter changes =
            new RollingWriter(() -> tables.writeChanges(directory, schema), mostBytes, null)) {
      Merge.Counts counts =
          Merge.run(
              plan,
              recording,
              inputs(runs, plan.layout(), keys, context),
              rows::write,
              withChangeFiles ? Optional.of(changes::write) : Optional.empty());
      rows.endFile();
      changes.endFile();
      return new Written(rows.files, changes.files, counts);
    }
  }

  static List<Merge.Input> inputs(
      List<SortedRun> runs, TableLayout layout, KeyRange keys, TaskContext context) {
    return runs.stream()
        .map(run -> new Merge.Input(run.kind(), new RunReader(run, layout, keys, context)))
        .toList();
  }

  /** A piece is planned to be one file. Where its keys are spread unevenly, it becomes several. */
  private static final class RollingWriter implements AutoCloseable {
    final List<DataFile> files = new ArrayList<>();
    private final Supplier<TableStore.FileWriter> newFile;
    private final long mostBytes;

    /** Null for rows that are not in key order. */
    private final @Nullable String keyLayout;

    private TableStore.@Nullable FileWriter open;
    private long sizeBytes;

    RollingWriter(
        Supplier<TableStore.FileWriter> newFile, long mostBytes, @Nullable String keyLayout) {
      this.newFile = newFile;
      this.mostBytes = mostBytes;
      this.keyLayout = keyLayout;
    }

    void write(ColumnBatch batch) {
      if (open == null) {
        open = newFile.get();
        sizeBytes = 0;
      }
      if (keyLayout != null) {
        open.writeSorted(batch);
      } else {
        open.write(batch);
      }
      sizeBytes += batch.sizeBytes();
      if (sizeBytes >= mostBytes) {
        endFile();
      }
    }

    void endFile() {
      if (open != null) {
        files.add(keyLayout != null ? open.finishSorted(keyLayout) : open.finish());
        open = null;
      }
    }

    @Override
    public void close() {
      if (open != null) {
        open.close();
      }
    }
  }
}

package io.tailrace.pipeline.work;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.HistoryRule;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.Reshape;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.run.RunWriter;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Lifts out of some data files the rows that must be written anew, as runs. By copy-on-write that
 * is every row of a file that holds a changed key; with deletion vectors, only the rows of those
 * keys.
 *
 * @param keys covers the files' keys
 * @param changes the runs whose keys are looked for; with none, the files are lifted whole
 */
record LiftTask(
    ApplyPlan plan,
    String tableFolder,
    DeltaSchema format,
    Reshape reshape,
    List<DataFile> files,
    KeyRange keys,
    List<Run> changes,
    long earliestChangeMicros,
    boolean vectors,
    String stagingFolder)
    implements Task<LiftTask.Lifted> {

  /** Some rows of a file, as {@link RowSet#toBytes}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and stored as JSON.
  record Hidden(DataFile file, byte[] rows) implements Serializable {}

  record Lifted(List<DataFile> whole, List<Hidden> inPart, List<Run> runs)
      implements Serializable {}

  /** Rows of a file, and their key columns if {@link #liftsOnlyKeys}. */
  private record Found(RowSet rows, List<ColumnBatch> keys) {}

  @Override
  public Lifted run(TaskContext context) {
    try (LargeValues.Turn unused = LargeValues.turn();
        RunWriter runs = new RunWriter(RowKind.STORED, plan.layout(), stagingFolder, context)) {
      return lift(runs, context);
    }
  }

  private Lifted lift(RunWriter runs, TaskContext context) {
    List<DataFile> whole = new ArrayList<>();
    List<Hidden> inPart = new ArrayList<>();
    // With more changed keys than fit in memory, looking for the rows to spare is not worth it.
    Optional<ChangedKeys> changed =
        changes.isEmpty()
            ? Optional.empty()
            : ChangedKeys.load(changes, plan.layout(), keys, context);
    for (DataFile file : files) {
      if (changed.isPresent()) {
        Found found = find(file, changed.get(), context);
        RowSet hits = found.rows();
        if (hits.isEmpty()) {
          continue;
        }
        // A file that is mostly hidden costs every reader more than it costs to rewrite.
        if (vectors && 2 * (file.liveRowCount() - hits.size()) > file.rowCount()) {
          liftRows(file, found, runs, context);
          inPart.add(new Hidden(file, hits.toBytes()));
          continue;
        }
      }
      try (DataFileReader reader =
          DataFileReader.open(context.storage(), tableFolder, format, file, allColumns())) {
        copy(reader, reshape::apply, runs, context);
      }
      whole.add(file);
    }
    return new Lifted(whole, inPart, runs.finish());
  }

  /** The file's rows that the changes concern. By copy-on-write, one is as good as all. */
  private Found find(DataFile file, ChangedKeys changed, TaskContext context) {
    Found found = new Found(new RowSet(), new ArrayList<>());
    if (changed.isEmpty()) {
      return found;
    }
    TableLayout layout = plan.layout();
    boolean history = layout.scdType() == ScdType.SCD_TYPE_2;
    int width = layout.identity().size();
    List<Integer> columns = new ArrayList<>(layout.identity());
    if (history) {
      columns.add(layout.columns().size() + HistoryRule.END_AT);
    }
    try (DataFileReader reader =
        DataFileReader.openAround(
            context.storage(),
            tableFolder,
            format,
            file,
            columns,
            layout.keyFingerprint(),
            changed.sorted())) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        context.cancellation().check();
        Vector stored = layout.keys(batch.columns().subList(0, width), batch.rowCount());
        int[] hits = new int[stored.size()];
        int count = 0;
        for (int row = 0; row < stored.size(); row++) {
          if (changed.contains(stored, row) && (!history || matters(batch.column(width), row))) {
            found.rows().add(batch.lastColumn().getLong(row));
            hits[count++] = row;
          }
        }
        if (count > 0 && !vectors) {
          break;
        }
        if (count > 0 && liftsOnlyKeys()) {
          found.keys().add(batch.select(hits, count));
        }
      }
    }
    return found;
  }

  private boolean matters(Vector endAt, int row) {
    return endAt.isNull(row) || plan.needsVersionEndedAt(endAt.getLong(row), earliestChangeMicros);
  }

  /**
   * Under a unique key a change always replaces or removes the row, so its values are not needed.
   */
  private boolean liftsOnlyKeys() {
    return plan.layout().scdType() == ScdType.SCD_TYPE_1 && plan.layout().keyStaysUnique();
  }

  private void liftRows(DataFile file, Found found, RunWriter runs, TaskContext context) {
    if (liftsOnlyKeys()) {
      found.keys().forEach(batch -> runs.accept(spread(batch, plan.layout().key())));
      return;
    }
    try (DataFileReader reader =
        DataFileReader.open(
            context.storage(), tableFolder, format, file, allColumns(), found.rows())) {
      copy(reader, ColumnBatch::withoutLastColumn, runs, context);
    }
  }

  /** Puts some columns in their places among all the table's, with null in the others. */
  private ColumnBatch spread(ColumnBatch batch, List<Integer> columns) {
    List<Vector> all = new ArrayList<>();
    for (Field field : format.fields()) {
      int read = columns.indexOf(all.size());
      all.add(read < 0 ? Values.nulls(field.type(), batch.rowCount()) : batch.column(read));
    }
    return new ColumnBatch(all);
  }

  private static void copy(
      DataFileReader reader,
      UnaryOperator<ColumnBatch> shape,
      RunWriter runs,
      TaskContext context) {
    for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
      context.cancellation().check();
      runs.accept(shape.apply(batch));
    }
  }

  private List<Integer> allColumns() {
    return IntStream.range(0, format.fields().size()).boxed().toList();
  }
}

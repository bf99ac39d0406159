package io.tailrace.engine.task;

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
import io.tailrace.core.spi.TableSchema;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Reads from some data files the rows that must be written anew, as runs. By copy-on-write that is
 * every row of a file that holds a changed key; with deletion vectors, only the rows of those keys.
 *
 * @param keys covers the files' keys
 * @param changes the runs whose keys are looked for; with none, the files are read whole
 * @param oldValues false if the keys of those rows will do
 */
public record ReadAffectedRowsTask(
    ApplyPlan plan,
    String tableFolder,
    TableSchema schema,
    Reshape reshape,
    List<DataFile> files,
    KeyRange keys,
    List<SortedRun> changes,
    long earliestChangeMicros,
    boolean vectors,
    boolean oldValues,
    String stagingFolder)
    implements Task<ReadAffectedRowsTask.Affected>, Serializable {

  /** Some rows of a file, as {@link RowSet#toBytes}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record DeletedRows(DataFile file, byte[] rows) implements Serializable {}

  public record Affected(List<DataFile> whole, List<DeletedRows> inPart, List<SortedRun> runs)
      implements Serializable {}

  /** Rows of a file, and their key columns if those will do. */
  private record Found(RowSet rows, List<ColumnBatch> keys) {}

  @Override
  public Affected run(TaskContext context) {
    try (LargeValues.Turn unused = LargeValues.turn();
        RunWriter runs = new RunWriter(RowKind.STORED, plan.layout(), stagingFolder, context)) {
      return read(runs, context);
    }
  }

  ReadAffectedRowsTask of(List<DataFile> others) {
    return new ReadAffectedRowsTask(
        plan,
        tableFolder,
        schema,
        reshape,
        others,
        keys,
        changes,
        earliestChangeMicros,
        vectors,
        oldValues,
        stagingFolder);
  }

  private Affected read(RunWriter runs, TaskContext context) {
    List<DataFile> whole = new ArrayList<>();
    List<DeletedRows> inPart = new ArrayList<>();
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
        // A file that is mostly deleted costs every reader more than it costs to rewrite.
        if (vectors && 2 * (file.liveRowCount() - hits.size()) > file.rowCount()) {
          readRows(file, found, runs, context);
          inPart.add(new DeletedRows(file, hits.toBytes()));
          continue;
        }
      }
      try (TableStore.FileReader reader =
          context
              .tables()
              .read(tableFolder, schema, file, allColumns(), new TableStore.AllRows())) {
        copy(reader, reshape::apply, runs, context);
      }
      whole.add(file);
    }
    return new Affected(whole, inPart, runs.finish());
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
    try (TableStore.FileReader reader =
        context
            .tables()
            .read(
                tableFolder,
                schema,
                file,
                columns,
                new TableStore.AroundKeys(layout.keyFingerprint(), changed.sorted()))) {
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
        if (count > 0 && !oldValues) {
          found.keys().add(batch.select(hits, count));
        }
      }
    }
    return found;
  }

  private boolean matters(Vector endAt, int row) {
    return endAt.isNull(row) || plan.needsVersionEndedAt(endAt.getLong(row), earliestChangeMicros);
  }

  private void readRows(DataFile file, Found found, RunWriter runs, TaskContext context) {
    if (!oldValues) {
      found.keys().forEach(batch -> runs.accept(spread(batch, plan.layout().key())));
      return;
    }
    try (TableStore.FileReader reader =
        context
            .tables()
            .read(tableFolder, schema, file, allColumns(), new TableStore.OnlyRows(found.rows()))) {
      copy(reader, ColumnBatch::withoutLastColumn, runs, context);
    }
  }

  /** Puts some columns in their places among all the table's, with null in the others. */
  private ColumnBatch spread(ColumnBatch batch, List<Integer> columns) {
    List<Vector> all = new ArrayList<>();
    for (Field field : schema.fields()) {
      int read = columns.indexOf(all.size());
      all.add(read < 0 ? Values.nulls(field.type(), batch.rowCount()) : batch.column(read));
    }
    return new ColumnBatch(all);
  }

  private static void copy(
      TableStore.FileReader reader,
      UnaryOperator<ColumnBatch> shape,
      RunWriter runs,
      TaskContext context) {
    for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
      context.cancellation().check();
      runs.accept(shape.apply(batch));
    }
  }

  private List<Integer> allColumns() {
    return IntStream.range(0, schema.fields().size()).boxed().toList();
  }
}

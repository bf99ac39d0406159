package io.tailrace.engine.spill;

import io.tailrace.core.apply.RowKind;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.storage.LocalStorage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Writes and reads runs of a table with two integers, with no source. */
public final class Runs {
  public record Row(long key, long value) {}

  public static final String FOLDER = "staging";
  public static final TableLayout LAYOUT =
      new TableLayout(
          ScdType.SCD_TYPE_1, List.of(column("k", 1), column("v", 2)), List.of(0), true, true);

  public final TaskContext context;

  public Runs(Path folder) {
    Limits tuning = new Limits(1, 1, 1 << 20, 0, 2048, Duration.ZERO, Duration.ZERO, Duration.ZERO);
    context =
        new TaskContext(
            new LocalStorage(folder),
            null,
            null,
            new SystemClock(),
            new Cancellation(),
            tuning,
            true);
  }

  /** Batches whose rows are in order stay one block each. */
  public SortedRun write(List<List<Row>> batches) {
    RunWriter writer = new RunWriter(RowKind.SNAPSHOT, LAYOUT, FOLDER, context);
    for (List<Row> rows : batches) {
      ColumnBatch batch = ColumnBatch.empty(LAYOUT.columnTypes());
      for (Row row : rows) {
        batch.column(0).addLong(row.key());
        batch.column(1).addLong(row.value());
      }
      writer.accept(batch);
    }
    return writer.finish().get(0);
  }

  public List<Row> read(SortedRun run, KeyRange keys) {
    List<Row> rows = new ArrayList<>();
    new RunReader(run, LAYOUT, keys, context)
        .forEachRemaining(
            batch -> {
              for (int row = 0; row < batch.rowCount(); row++) {
                rows.add(new Row(batch.column(0).getLong(row), batch.column(1).getLong(row)));
              }
            });
    return rows;
  }

  private static StoredColumn column(String name, int id) {
    return new StoredColumn(
        name,
        DataType.LONG,
        id,
        name,
        new SourceType("bigint", 8, 19, 0),
        id,
        false,
        StoredColumn.Status.LIVE);
  }
}

package io.tailrace.engine.store;

import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.job.JobTable;
import io.tailrace.engine.spill.RunReader;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Keeps a log from getting a row twice when its cursor looks back. Only the stored rows from the
 * least cursor value that was read again are held in memory, as digests.
 */
final class RepeatedRows {
  private final JobTable table;
  private final TableLayout layout;
  private final TaskContext context;
  private final List<Integer> columns;
  private final int cursor;

  RepeatedRows(JobTable table, TableLayout layout, TaskContext context) {
    this.table = table;
    this.layout = layout;
    this.context = context;
    this.columns =
        IntStream.range(0, layout.columns().size())
            .filter(i -> layout.columns().get(i).isLive())
            .boxed()
            .toList();
    String name = table.selected().configuration().replication().cursorColumn().orElseThrow();
    List<String> names = columns.stream().map(i -> layout.columns().get(i).sourceName()).toList();
    this.cursor =
        names.contains(name)
            ? names.indexOf(name)
            : names.stream().map(name::equalsIgnoreCase).toList().indexOf(true);
  }

  /** The runs without those of their rows that the table holds. */
  List<SortedRun> dropFrom(List<SortedRun> runs, TableSnapshot stored) {
    Key[] least = {Key.HIGHEST};
    read(
        runs,
        batch -> {
          Vector values = cursorValues(live(batch));
          IntStream.range(0, values.size())
              .mapToObj(row -> Key.at(values, row))
              .forEach(value -> least[0] = Collections.min(List.of(least[0], value)));
        });
    Map<Key, Integer> copies = storedFrom(least[0], stored);
    if (copies.isEmpty()) {
      return runs;
    }
    try (RunWriter kept = new RunWriter(RowKind.CHANGE, layout, table.stagingFolder(), context)) {
      read(
          runs,
          batch -> {
            Vector digests = KeyEncoder.digest(live(batch));
            int[] rows =
                IntStream.range(0, batch.rowCount())
                    .filter(
                        row ->
                            Objects.requireNonNullElse(
                                    copies.computeIfPresent(
                                        Key.at(digests, row), (unused, left) -> left - 1),
                                    -1)
                                < 0)
                    .toArray();
            kept.accept(batch.withoutLastColumn().select(rows, rows.length));
          });
      return kept.finish();
    }
  }

  private Map<Key, Integer> storedFrom(Key least, TableSnapshot stored) {
    Map<Key, Integer> copies = new HashMap<>();
    List<String> byCursor = List.of(layout.columns().get(columns.get(cursor)).name());
    for (DataFile file : stored.files()) {
      if (stored
          .keyRange(file, "", byCursor)
          .filter(range -> range.last().compareTo(least) < 0)
          .isPresent()) {
        continue;
      }
      try (TableStore.FileReader reader =
          context
              .tables()
              .read(table.folder(), stored.schema(), file, columns, new TableStore.AllRows())) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          context.cancellation().check();
          List<Vector> values = batch.withoutLastColumn().columns();
          Vector cursors = cursorValues(values);
          Vector digests = KeyEncoder.digest(values);
          IntStream.range(0, cursors.size())
              .filter(row -> Key.at(cursors, row).compareTo(least) >= 0)
              .forEach(row -> copies.merge(Key.at(digests, row), 1, Integer::sum));
        }
      }
    }
    return copies;
  }

  private void read(List<SortedRun> runs, Consumer<ColumnBatch> sink) {
    runs.forEach(run -> new RunReader(run, layout, KeyRange.ALL, context).forEachRemaining(sink));
  }

  private List<Vector> live(ColumnBatch changes) {
    return columns.stream().map(changes::column).toList();
  }

  private Vector cursorValues(List<Vector> values) {
    return KeyEncoder.encode(List.of(values.get(cursor)));
  }
}

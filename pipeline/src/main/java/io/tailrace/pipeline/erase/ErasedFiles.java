package io.tailrace.pipeline.erase;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Finds the data files of a table's latest version that an erasure concerns, and writes them anew.
 */
record ErasedFiles(String folder, TableSnapshot table, Erasure erasure) {

  /**
   * A file that must go.
   *
   * @param rows the concerned ones, hidden or not
   * @param visibleRows how many of them are not hidden
   */
  record Holder(DataFile file, RowSet rows, long visibleRows) {}

  List<Holder> find(Dispatcher dispatcher) {
    List<Task<Holder>> searches =
        table.files().stream()
            .filter(erasure::mayConcern)
            .<Task<Holder>>map(file -> context -> search(file, context))
            .toList();
    return dispatcher.callAll(searches, Lane.COMPUTE).stream()
        .filter(
            holder ->
                !holder.rows().isEmpty()
                    || (holder.file().deletionVector() != null && erasure.suspectsHiddenRows()))
        .toList();
  }

  /** The files that replace the holders. No commit names them yet. */
  List<DataFile> rewrite(List<Holder> holders, Dispatcher dispatcher) {
    List<Task<Optional<DataFile>>> rewrites =
        holders.stream()
            .<Task<Optional<DataFile>>>map(holder -> context -> rewrite(holder, context))
            .toList();
    return dispatcher.callAll(rewrites, Lane.COMPUTE).stream().flatMap(Optional::stream).toList();
  }

  private Holder search(DataFile file, TaskContext context) {
    DataFile unhidden =
        new DataFile(
            file.uri(),
            file.sizeBytes(),
            file.modifiedMillis(),
            file.rowCount(),
            file.statistics(),
            file.tags(),
            null);
    List<Integer> fields = erasure.fields();
    RowSet found = new RowSet();
    read(
        unhidden,
        fields,
        new TableStore.AllRows(),
        context,
        batch -> {
          Erasure.Cells rows = field -> batch.column(fields.indexOf(field));
          IntStream.range(0, batch.rowCount())
              .filter(row -> erasure.concerns(rows, row))
              .forEach(row -> found.add(batch.lastColumn().getLong(row)));
        });
    RowSet visible = new RowSet();
    if (!found.isEmpty()) {
      List<Integer> seen = erasure.seenFields();
      read(
          file,
          seen,
          new TableStore.OnlyRows(found),
          context,
          batch -> {
            Erasure.Cells rows = field -> batch.column(seen.indexOf(field));
            for (int row = 0; row < batch.rowCount(); row++) {
              erasure.see(rows, row);
              visible.add(batch.lastColumn().getLong(row));
            }
          });
    }
    return new Holder(file, found, visible.size());
  }

  private Optional<DataFile> rewrite(Holder holder, TaskContext context) {
    TableLayout layout = erasure.layout();
    boolean sorted = holder.file().keys(layout.keyFingerprint()).isPresent();
    List<Integer> all = IntStream.range(0, table.schema().fields().size()).boxed().toList();
    AtomicBoolean anyLeft = new AtomicBoolean();
    try (TableStore.FileWriter writer = context.tables().write(folder, table.schema())) {
      read(
          holder.file(),
          all,
          new TableStore.AllRows(),
          context,
          batch -> {
            ColumnBatch left =
                erasure.applyTo(
                    batch.withoutLastColumn(),
                    row -> holder.rows().contains(batch.lastColumn().getLong(row)));
            if (left.rowCount() == 0) {
              return;
            }
            anyLeft.set(true);
            if (sorted) {
              writer.writeSorted(layout.withKeys(left));
            } else {
              writer.write(left);
            }
          });
      return anyLeft.get()
          ? Optional.of(sorted ? writer.finishSorted(layout.keyFingerprint()) : writer.finish())
          : Optional.empty();
    }
  }

  private void read(
      DataFile file,
      List<Integer> fields,
      TableStore.RowChoice rows,
      TaskContext context,
      Consumer<ColumnBatch> each) {
    try (LargeValues.Turn unused = LargeValues.turn();
        TableStore.FileReader reader =
            context.tables().read(folder, table.schema(), file, fields, rows)) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        context.cancellation().check();
        each.accept(batch);
      }
    }
  }
}

package io.tailrace.engine.spill;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.RowKind;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.engine.dispatch.TaskContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunWriterTest {
  private static final int BATCH_ROWS = 8000;

  /** About 5 MB, which is enough in key order to be written as it comes. */
  private static final int BATCHES = 20;

  @TempDir Path folder;
  private Runs runs;
  private RunWriter writer;

  @BeforeEach
  void open() {
    runs = new Runs(folder);
    TaskContext context =
        new TaskContext(
            runs.context.storage(),
            null,
            null,
            new SystemClock(),
            new Cancellation(),
            Limits.forParallelism(1),
            true);
    writer = new RunWriter(RowKind.SNAPSHOT, Runs.LAYOUT, Runs.FOLDER, context);
  }

  @Test
  void orderedRowsReachTheirFileBeforeTheEnd() throws IOException {
    List<Runs.Row> rows = add(0, BATCHES);
    assertThat(runs.context.storage().list(Runs.FOLDER)).hasSize(1);

    assertThat(finish()).isEqualTo(List.of(rows));
  }

  @Test
  void rowsAfterABreakInTheOrderAreSortedIntoARunOfTheirOwn() {
    List<Runs.Row> ordered = add(0, BATCHES);
    List<Runs.Row> later = new ArrayList<>(add(5, BATCHES));
    later.addAll(0, add(-BATCH_ROWS, 1));

    assertThat(finish()).isEqualTo(List.of(ordered, later));
  }

  @Test
  void aRestartForgetsTheOpenFile() {
    add(0, BATCHES);
    writer.restart();
    List<Runs.Row> rows = add(9, 1);

    assertThat(finish()).isEqualTo(List.of(rows));
  }

  private List<Runs.Row> add(long firstKey, int batches) {
    List<Runs.Row> rows = new ArrayList<>();
    for (int i = 0; i < batches; i++) {
      ColumnBatch batch = ColumnBatch.empty(Runs.LAYOUT.columnTypes());
      for (int row = 0; row < BATCH_ROWS; row++) {
        batch.column(0).addLong(firstKey + rows.size());
        batch.column(1).addLong(firstKey);
        rows.add(new Runs.Row(firstKey + rows.size(), firstKey));
      }
      writer.accept(batch);
    }
    return rows;
  }

  private List<List<Runs.Row>> finish() {
    return writer.finish().stream().map(run -> runs.read(run, KeyRange.ALL)).toList();
  }
}

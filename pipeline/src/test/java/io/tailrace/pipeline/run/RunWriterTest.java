package io.tailrace.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.pipeline.task.Tuning;
import io.tailrace.pipeline.testing.Runs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunWriterTest {
  private static final int ROWS_EACH = 320;

  @Test
  void onlyTheFirstOfManyShortRunsListsEachKey(@TempDir Path folder) {
    TaskContext usual = new Runs(folder).context;
    Tuning noRoom = new Tuning(1, 1, 1, 0, 2048, Duration.ZERO, Duration.ZERO, Duration.ZERO);
    RunWriter writer =
        new RunWriter(
            RowKind.SNAPSHOT,
            Runs.LAYOUT,
            Runs.FOLDER,
            new TaskContext(usual.storage(), null, usual.cancellation(), noRoom, true));
    for (int run = 0; run < 3; run++) {
      ColumnBatch batch = ColumnBatch.empty(Runs.LAYOUT.columnTypes());
      for (int row = 0; row < ROWS_EACH; row++) {
        batch.column(0).addLong(row);
        batch.column(1).addLong(run);
      }
      writer.accept(batch);
    }

    List<Run> runs = writer.finish();

    assertThat(runs).hasSize(3);
    assertThat(runs.get(0).spans()).hasSize(ROWS_EACH);
    assertThat(runs.subList(1, 3))
        .allSatisfy(run -> assertThat(run.spans()).hasSizeBetween(16, 17));
  }
}

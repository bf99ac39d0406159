package io.tailrace.pipeline.work;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.RowSink;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.run.RunWriter;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads ranges of change tables, all in one round trip, into runs.
 *
 * @param inlineBytes how much of each part may stay in memory
 */
public record ExtractTask(List<Part> parts, long inlineBytes)
    implements Task.OfSource<ExtractTask.Extracted> {
  public record Part(ChangeRead read, TableLayout layout, String folder) implements Serializable {
    private RowSink sink(RunWriter writer) {
      return read.oldImages() == ChangeRead.OldImages.KEY_ONLY
          ? new Folding(layout, writer)
          : writer;
    }
  }

  private record Folding(TableLayout layout, RowSink runs) implements RowSink {
    @Override
    public void restart() {
      runs.restart();
    }

    @Override
    public void accept(ColumnBatch rows) {
      // Folding copies the rows, and there may be no room for a large value twice.
      runs.accept(
          rows.sizeBytes() < LargeValues.BYTES ? Changes.withUpdatesFolded(rows, layout) : rows);
    }

    @Override
    public void end() {
      runs.end();
    }
  }

  /** By the index of the part. */
  public record Extracted(PerKey<Integer, ChangeRead.Result> reads, List<List<Run>> runs)
      implements Serializable {}

  @Override
  public Extracted run(TaskContext context) {
    List<RunWriter> writers =
        parts.stream()
            .map(
                part ->
                    new RunWriter(
                        RowKind.CHANGE, part.layout(), part.folder(), context, inlineBytes))
            .toList();
    try {
      PerKey<Integer, ChangeRead.Result> reads =
          context
              .source()
              .changes(context.cancellation())
              .readEach(
                  parts.stream().map(Part::read).toList(),
                  IntStream.range(0, parts.size())
                      .mapToObj(i -> parts.get(i).sink(writers.get(i)))
                      .toList());
      return new Extracted(reads, writers.stream().map(RunWriter::finish).toList());
    } finally {
      writers.forEach(RunWriter::close);
    }
  }
}

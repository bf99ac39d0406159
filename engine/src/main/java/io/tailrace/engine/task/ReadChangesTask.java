package io.tailrace.engine.task;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.model.HashKey;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.RowSink;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of changes, of any tables, in one round trip into sorted runs. The answers are by
 * the index of the part.
 *
 * @param inlineBytes how much of each part may stay in memory
 */
public record ReadChangesTask(List<Part> parts, long inlineBytes)
    implements Task<PerKey<Integer, ReadChangesTask.Read>>, Serializable {

  /**
   * One range.
   *
   * @param expectedRows {@link Long#MAX_VALUE} if that is not known
   */
  public record Part(
      ChangeRead read,
      TableLayout layout,
      @Nullable HashKey hashKey,
      String folder,
      long expectedRows)
      implements Serializable {
    private RowSink sink(RunWriter writer) {
      return HashingSink.ofChanges(
          layout,
          hashKey,
          read.oldImages() == ChangeRead.OldImages.KEY_ONLY
              ? new Collapsing(layout, writer)
              : writer);
    }
  }

  public record Read(ChangeRead.Result result, List<SortedRun> runs) implements Serializable {}

  /** Makes one row of an update's two, where the key stays. */
  private record Collapsing(TableLayout layout, RowSink runs) implements RowSink {
    @Override
    public void restart() {
      runs.restart();
    }

    @Override
    public void accept(ColumnBatch rows) {
      // Collapsing copies the rows, and there may be no room for a large value twice.
      runs.accept(
          rows.sizeBytes() < LargeValues.BYTES ? Changes.withUpdatesFolded(rows, layout) : rows);
    }

    @Override
    public void end() {
      runs.end();
    }
  }

  @Override
  public PerKey<Integer, Read> run(TaskContext context) {
    List<RunWriter> writers =
        parts.stream()
            .map(
                part ->
                    new RunWriter(
                        RowKind.CHANGE, part.layout(), part.folder(), context, inlineBytes))
            .toList();
    try {
      PerKey<Integer, ChangeRead.Result> results =
          context
              .source()
              .readChanges(
                  parts.stream().map(Part::read).toList(),
                  IntStream.range(0, parts.size())
                      .mapToObj(i -> parts.get(i).sink(writers.get(i)))
                      .toList(),
                  context.cancellation());
      Map<Integer, Read> reads = new HashMap<>();
      results
          .values()
          .forEach((i, result) -> reads.put(i, new Read(result, writers.get(i).finish())));
      return new PerKey<>(reads, results.failures());
    } finally {
      writers.forEach(RunWriter::close);
    }
  }
}

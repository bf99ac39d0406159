package io.tailrace.pipeline.work;

import io.tailrace.core.apply.RowKind;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.run.RunWriter;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.sqlserver.Answers;
import io.tailrace.sqlserver.ChangeRead;
import java.io.Serializable;
import java.util.List;

/**
 * Reads ranges of change tables, all in one round trip, into runs.
 *
 * @param inlineBytes how much of each part may stay in memory
 */
public record ExtractTask(List<Part> parts, long inlineBytes)
    implements Task.OfSource<ExtractTask.Extracted> {
  public record Part(ChangeRead read, TableLayout layout, String folder) implements Serializable {}

  /** By the index of the part. */
  public record Extracted(Answers<Integer, ChangeRead.Result> reads, List<List<Run>> runs)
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
      Answers<Integer, ChangeRead.Result> reads =
          context
              .source()
              .changes(context.cancellation())
              .readEach(parts.stream().map(Part::read).toList(), writers);
      return new Extracted(reads, writers.stream().map(RunWriter::finish).toList());
    } finally {
      writers.forEach(RunWriter::close);
    }
  }
}

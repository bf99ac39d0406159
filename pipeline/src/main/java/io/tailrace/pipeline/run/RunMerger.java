package io.tailrace.pipeline.run;

import io.tailrace.core.apply.Pieces;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.SortedMerge;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.pipeline.task.TaskContext;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes one run of any length from the rows of several. */
public final class RunMerger {
  /** Data files can end only where a span does. */
  private static final int SPANS_PER_FILE = 4;

  private final OutputStream out;
  private final long spanBytes;
  private final List<Pieces.Span> spans = new ArrayList<>();

  private RunMerger(OutputStream out, long spanBytes) {
    this.out = out;
    this.spanBytes = spanBytes;
  }

  /** Rows with equal keys keep the order of their runs. Empty if the range has no rows. */
  public static Optional<Run> merge(
      List<Run> runs, KeyRange keys, TableLayout layout, String folder, TaskContext context) {
    if (runs.isEmpty()) {
      return Optional.empty();
    }
    RowKind kind = runs.get(0).kind();
    String path = Run.newPath(folder);
    try (OutputStream out = context.storage().create(path)) {
      RunMerger merger = new RunMerger(out, context.tuning().fileBytes() / SPANS_PER_FILE);
      SortedMerge.run(
          runs.stream().map(run -> new RunReader(run, layout, keys, context)).toList(),
          kind.types(layout),
          merger::write);
      Block.writeEnd(out);
      return merger.spans.isEmpty()
          ? Optional.empty()
          : Optional.of(new Run(kind, path, null, merger.spans));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void write(ColumnBatch batch) {
    try {
      Block.write(batch, out);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    Pieces.Span span = new Pieces.Span(KeyRange.of(batch.lastColumn()), batch.sizeBytes());
    if (!spans.isEmpty() && spans.get(spans.size() - 1).sizeBytes() < spanBytes) {
      Pieces.Span open = spans.remove(spans.size() - 1);
      span =
          new Pieces.Span(
              new KeyRange(open.keys().first(), span.keys().last()),
              open.sizeBytes() + span.sizeBytes());
    }
    spans.add(span);
  }
}

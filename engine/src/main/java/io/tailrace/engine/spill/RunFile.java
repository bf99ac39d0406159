package io.tailrace.engine.spill;

import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.engine.dispatch.TaskContext;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A run that is written as its rows come, which they must do in key order. */
final class RunFile implements AutoCloseable {
  /** Data files can end only where a span does. */
  private static final int SPANS_PER_FILE = 4;

  private final RowKind kind;
  private final String path;
  private final OutputStream out;
  private final TaskContext context;
  private final List<FileRanges.Span> spans = new ArrayList<>();

  RunFile(RowKind kind, String folder, TaskContext context) {
    this.kind = kind;
    this.path = SortedRun.newPath(folder);
    this.context = context;
    try {
      this.out = context.storage().create(path);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  void write(ColumnBatch batch) {
    context.cancellation().check();
    try {
      Block.write(batch, out);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    FileRanges.Span span = new FileRanges.Span(KeyRange.of(batch.lastColumn()), batch.sizeBytes());
    long spanBytes = context.limits().fileBytes() / SPANS_PER_FILE;
    if (!spans.isEmpty() && spans.get(spans.size() - 1).sizeBytes() < spanBytes) {
      FileRanges.Span open = spans.remove(spans.size() - 1);
      span =
          new FileRanges.Span(
              new KeyRange(open.keys().first(), span.keys().last()),
              open.sizeBytes() + span.sizeBytes());
    }
    spans.add(span);
  }

  /** Ends and closes the file. Empty if it has no rows. */
  Optional<SortedRun> finish() {
    try (out) {
      Block.writeEnd(out);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return spans.isEmpty() ? Optional.empty() : Optional.of(new SortedRun(kind, path, null, spans));
  }

  /** Gives up a file that is not finished. It goes with the staging folder. */
  @Override
  public void close() {
    try {
      out.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}

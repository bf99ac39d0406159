package io.tailrace.core.rows;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Merges batches that are sorted by their last column, holding one batch of each input. */
public final class SortedMerge {
  private record Source(int order, SortedCursor cursor) {}

  private static final Comparator<Source> ORDER =
      Comparator.comparing(Source::cursor, (one, other) -> one.compareKey(other))
          .thenComparingInt(Source::order);

  private SortedMerge() {}

  /** Rows with equal keys keep the order of their inputs. */
  public static void run(
      List<? extends Iterator<ColumnBatch>> inputs,
      List<DataType> types,
      Consumer<ColumnBatch> sink) {
    PriorityQueue<Source> sources = new PriorityQueue<>(ORDER);
    for (Iterator<ColumnBatch> input : inputs) {
      SortedCursor.open(input).ifPresent(cursor -> sources.add(new Source(sources.size(), cursor)));
    }
    Batcher out = new Batcher(types, sink);
    for (Source source = sources.poll(); source != null; source = sources.poll()) {
      out.add(source.cursor().batch(), source.cursor().row());
      if (source.cursor().advance()) {
        sources.add(source);
      }
    }
    out.flush();
  }
}

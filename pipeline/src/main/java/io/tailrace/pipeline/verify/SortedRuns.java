package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.SortedMerge;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.spill.RunReader;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;

/**
 * Any number of runs, as a few inputs of a merge. Runs that follow each other in key order are read
 * as one, and the rest are merged ahead, so that the memory does not grow with the table.
 */
final class SortedRuns {
  /** A merge holds one block of each input. */
  private static final int FAN_IN = 8;

  private final Scratch scratch;
  private final RowKind kind;
  private final TableLayout layout;
  private final String folder;

  /** Each is in key order from its first run to its last. */
  private List<List<SortedRun>> chains = new ArrayList<>();

  SortedRuns(Scratch scratch, RowKind kind, TableLayout layout, String folder) {
    this.scratch = scratch;
    this.kind = kind;
    this.layout = layout;
    this.folder = folder;
  }

  RunWriter writer() {
    return new RunWriter(kind, layout, folder, scratch.dispatcher().context());
  }

  /** Rows of one key stay in the order in which their runs were added. */
  void add(List<SortedRun> runs) {
    for (SortedRun run : runs) {
      if (chains.isEmpty() || lastKey(last(chains)).compareTo(firstKey(run)) > 0) {
        chains.add(new ArrayList<>());
      }
      last(chains).add(run);
    }
  }

  void addInAnyOrder(List<SortedRun> runs) {
    add(runs.stream().sorted(Comparator.comparing(SortedRuns::firstKey)).toList());
  }

  List<Merge.Input> inputs(RowKind as) {
    return mergedTo(FAN_IN).stream().map(chain -> new Merge.Input(as, read(chain))).toList();
  }

  Iterator<ColumnBatch> all() {
    return read(mergedTo(1).stream().findFirst().orElse(List.of()));
  }

  private List<List<SortedRun>> mergedTo(int count) {
    while (chains.size() > count) {
      List<List<List<SortedRun>>> groups = new ArrayList<>();
      for (int from = 0; from < chains.size(); from += FAN_IN) {
        groups.add(chains.subList(from, Math.min(from + FAN_IN, chains.size())));
      }
      chains = scratch.runsOfEach(groups, this::merge);
    }
    return chains;
  }

  private List<SortedRun> merge(List<List<SortedRun>> group) {
    if (group.size() == 1) {
      return group.get(0);
    }
    try (RunWriter merged = writer()) {
      SortedMerge.run(
          group.stream().map(this::read).toList(),
          kind.types(layout),
          rows -> merged.accept(rows.withoutLastColumn()));
      group.forEach(
          chain -> chain.forEach(run -> scratch.discard(Objects.requireNonNull(run.path()))));
      return new ArrayList<>(merged.finish());
    }
  }

  private Iterator<ColumnBatch> read(List<SortedRun> chain) {
    Iterator<SortedRun> runs = chain.iterator();
    return new Iterator<>() {
      private Iterator<ColumnBatch> batches = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!batches.hasNext() && runs.hasNext()) {
          batches =
              new RunReader(runs.next(), layout, KeyRange.ALL, scratch.dispatcher().context());
        }
        return batches.hasNext();
      }

      @Override
      public ColumnBatch next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return batches.next();
      }
    };
  }

  private static Key firstKey(SortedRun run) {
    return run.spans().get(0).keys().first();
  }

  private static Key lastKey(List<SortedRun> chain) {
    return last(last(chain).spans()).keys().last();
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }
}

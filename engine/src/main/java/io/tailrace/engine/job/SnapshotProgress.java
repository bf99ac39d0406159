package io.tailrace.engine.job;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.spill.SortedRun;
import io.tailrace.engine.task.SnapshotTasks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The progress of reading one snapshot.
 *
 * @param start its position: it holds every change up to there, and perhaps later ones
 * @param splitKey the columns whose values the splits' bounds are
 * @param regions the parts of the table that are not read yet, and not yet cut to size
 * @param splits those that are cut and not read yet
 * @param read of all splits that are read
 */
public record SnapshotProgress(
    Position start,
    List<SourceColumn> splitKey,
    List<SnapshotSplit> regions,
    List<SnapshotSplit> splits,
    List<SortedRun> runs,
    SnapshotRead read,
    boolean keyChecked,
    ThroughputEstimate throughput) {

  /** The table as the source shows it now, and how it is read. */
  record Subject(
      SnapshotSource source,
      SourceTable table,
      TableLayout layout,
      String folder,
      boolean allowTableLock) {}

  static SnapshotProgress at(Position start, List<SourceColumn> splitKey) {
    return new SnapshotProgress(
        start,
        splitKey,
        List.of(SnapshotSplit.WHOLE),
        List.of(),
        List.of(),
        new SnapshotRead(0, Instant.EPOCH, null),
        false,
        ThroughputEstimate.UNKNOWN);
  }

  public long rows() {
    return read.rows();
  }

  boolean isDone(TableLayout layout) {
    return regions.isEmpty()
        && splits.isEmpty()
        && (keyChecked || layout.keyIsUnique() || !layout.hasKey());
  }

  Overlap overlap() {
    return new Overlap(start, read.lastRead(), read.heldThrough());
  }

  /** The splits that were under way may be too large for an update, so they are cut again. */
  SnapshotProgress cutOff() {
    return splits.isEmpty() && regions.isEmpty()
        ? this
        : new SnapshotProgress(
            start,
            splitKey,
            Lists.plus(splits, regions),
            List.of(),
            runs,
            read,
            keyChecked,
            throughput.slower());
  }

  SnapshotProgress withRuns(UnaryOperator<SortedRun> change) {
    return new SnapshotProgress(
        start, splitKey, regions, splits, Lists.mapped(runs, change), read, keyChecked, throughput);
  }

  /** Takes the next region as one split, if it is small or cannot be cut. */
  SnapshotProgress planned(SourceTable table, TableLayout layout, TaskLimits limits) {
    if (!splits.isEmpty() || regions.isEmpty()) {
      return this;
    }
    boolean small =
        rows() == 0
            && table.estimatedRows() < rowsEach(table, limits)
            && throughput.equals(ThroughputEstimate.UNKNOWN);
    return layout.hasKey() && table.splittable() && !small
        ? this
        : withFirstRegionAs(regions.subList(0, 1), List.of());
  }

  List<Step<SnapshotProgress, ?>> steps(Subject subject, TaskLimits limits) {
    if (!splits.isEmpty()) {
      return splits.stream()
          .<Step<SnapshotProgress, ?>>map(
              split -> read(split, subject, limits.readRows(throughput)))
          .toList();
    }
    if (!regions.isEmpty()) {
      int count = limits.parallelism();
      return List.of(
          new Step<SnapshotProgress, List<List<String>>>(
              "bounds",
              Lane.READ,
              new SnapshotTasks.FindBounds(
                  subject.source(), regions.get(0), rowsEach(subject.table(), limits), count),
              (now, bounds, took) -> now.cutAt(bounds, count)));
    }
    if (isDone(subject.layout())) {
      return List.of();
    }
    return List.of(
        new Step<SnapshotProgress, Boolean>(
            "unique key",
            Lane.READ,
            new SnapshotTasks.RequireUniqueKey(subject.source(), subject.layout()),
            (now, unique, took) ->
                new SnapshotProgress(
                    start,
                    splitKey,
                    now.regions,
                    now.splits,
                    now.runs,
                    now.read,
                    true,
                    now.throughput)));
  }

  private long rowsEach(SourceTable table, TaskLimits limits) {
    long most = limits.readRows(throughput);
    long left = Math.max(table.estimatedRows() - rows(), 0);
    long share = Math.max(limits.limits().floorRows(), left / limits.parallelism() + 1);
    // Once the estimate is used up it was wrong, and says nothing about what is left.
    return left == 0 && rows() > 0 ? most : Math.min(most, share);
  }

  private static Step<SnapshotProgress, SnapshotTasks.Rows> read(
      SnapshotSplit split, Subject subject, long mostRows) {
    return new Step<>(
        split,
        Lane.READ,
        new SnapshotTasks.Read(
            subject.source(), split, subject.allowTableLock(), subject.layout(), subject.folder()),
        (now, rows, took) -> now.after(split, rows, took, mostRows));
  }

  private SnapshotProgress after(
      SnapshotSplit split, SnapshotTasks.Rows rows, Duration took, long mostRows) {
    SnapshotRead added = rows.read();
    return new SnapshotProgress(
        start,
        splitKey,
        regions,
        Lists.without(splits, split),
        Lists.plus(runs, rows.runs()),
        new SnapshotRead(
            rows() + added.rows(),
            Collections.max(List.of(read.lastRead(), added.lastRead())),
            added.heldThrough()),
        keyChecked,
        throughput.after(added.rows(), took, 2 * added.rows() >= mostRows));
  }

  private SnapshotProgress cutAt(List<List<String>> bounds, int asked) {
    SnapshotSplit region = regions.get(0);
    List<SnapshotSplit> cut = new ArrayList<>();
    List<String> after = region.after();
    for (List<String> bound : bounds.stream().distinct().toList()) {
      cut.add(new SnapshotSplit(after, bound));
      after = bound;
    }
    if (!after.isEmpty() && after.equals(region.through())) {
      return withFirstRegionAs(cut, List.of());
    }
    List<SnapshotSplit> rest = List.of(new SnapshotSplit(after, region.through()));
    return bounds.size() < asked
        ? withFirstRegionAs(Lists.plus(cut, rest), List.of())
        : withFirstRegionAs(cut, rest);
  }

  private SnapshotProgress withFirstRegionAs(List<SnapshotSplit> cut, List<SnapshotSplit> rest) {
    return new SnapshotProgress(
        start,
        splitKey,
        Lists.replaced(regions, 0, rest),
        Lists.plus(splits, cut),
        runs,
        read,
        keyChecked,
        throughput);
  }
}

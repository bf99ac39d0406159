package io.tailrace.engine.job;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.core.model.HashKey;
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
import org.jspecify.annotations.Nullable;

/**
 * The progress of reading one snapshot.
 *
 * @param start its position: it holds every change up to there, and perhaps later ones
 * @param onlyKeys whether it only looks for the rows that are gone
 * @param splitKey the columns whose values the splits' bounds are
 * @param regions the parts of the table that are not read yet, and not yet cut to size
 * @param splits those that are cut and not read yet
 * @param read of all splits that are read
 * @param checked whether all are read, and need no further question to the source
 */
public record SnapshotProgress(
    Position start,
    boolean onlyKeys,
    List<SourceColumn> splitKey,
    List<SnapshotSplit> regions,
    List<SnapshotSplit> splits,
    List<SortedRun> runs,
    SnapshotRead read,
    boolean checked,
    ThroughputEstimate throughput) {

  /** From 5,000 row locks on, a source may lock the whole table against its writers. */
  private static final long MOST_LOCKING_LOOKUPS = 4_000;

  /** So many of those small splits are cut by one query. */
  private static final int SMALL_SPLITS_AT_ONCE = 100;

  /** The table as the source shows it now, and how it is read. */
  record Subject(
      SnapshotSource source,
      SourceTable table,
      TableLayout layout,
      @Nullable HashKey hashKey,
      String folder,
      boolean allowTableLock) {}

  static SnapshotProgress at(Position start, boolean onlyKeys, List<SourceColumn> splitKey) {
    return new SnapshotProgress(
        start,
        onlyKeys,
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

  Overlap overlap() {
    return new Overlap(start, read.lastRead(), read.heldThrough());
  }

  /** The splits that were under way may be too large for an update, so they are cut again. */
  SnapshotProgress cutOff() {
    return splits.isEmpty() && regions.isEmpty()
        ? this
        : new SnapshotProgress(
            start,
            onlyKeys,
            splitKey,
            Lists.plus(splits, regions),
            List.of(),
            runs,
            read,
            checked,
            throughput.slower());
  }

  SnapshotProgress withRuns(UnaryOperator<SortedRun> change) {
    return new SnapshotProgress(
        start,
        onlyKeys,
        splitKey,
        regions,
        splits,
        Lists.mapped(runs, change),
        read,
        checked,
        throughput);
  }

  /**
   * Takes the next region as one split, if it is small or cannot be cut. So it does where splits
   * need lookups, until one scan has proved too long for an update.
   */
  SnapshotProgress planned(SourceTable table, TableLayout layout, TaskLimits limits) {
    if (!splits.isEmpty()) {
      return this;
    }
    if (regions.isEmpty()) {
      return unbackedKey(layout).isEmpty() && rows() >= table.trustedRows() ? asChecked() : this;
    }
    boolean firstTry = rows() == 0 && throughput.equals(ThroughputEstimate.UNKNOWN);
    boolean whole =
        switch (table.splitting()) {
          case NONE -> true;
          case RANGE -> firstTry && table.estimatedRows() < rowsEach(table, limits);
          case LOOKUPS -> firstTry;
        };
    return whole || !layout.hasKey() ? withFirstRegionAs(regions.subList(0, 1), List.of()) : this;
  }

  List<Step<SnapshotProgress, ?>> steps(Subject subject, TaskLimits limits) {
    if (!splits.isEmpty()) {
      return splits.stream()
          .<Step<SnapshotProgress, ?>>map(
              split -> read(split, subject, limits.readRows(throughput)))
          .toList();
    }
    if (!regions.isEmpty()) {
      int count = takesRowLocks(subject.table()) ? SMALL_SPLITS_AT_ONCE : limits.parallelism();
      return List.of(
          new Step<SnapshotProgress, List<List<String>>>(
              "bounds",
              Lane.READ,
              new SnapshotTasks.FindBounds(
                  subject.source(),
                  regions.get(0),
                  rowsEach(subject.table(), limits),
                  count,
                  subject.layout(),
                  subject.hashKey()),
              (now, bounds, took) -> now.cutAt(bounds, count)));
    }
    if (checked) {
      return List.of();
    }
    return List.of(
        new Step<SnapshotProgress, Boolean>(
            "check",
            Lane.READ,
            new SnapshotTasks.Check(
                subject.source(),
                unbackedKey(subject.layout()),
                rows() < subject.table().trustedRows()),
            (now, passed, took) -> now.asChecked()));
  }

  private SnapshotProgress asChecked() {
    return new SnapshotProgress(
        start, onlyKeys, splitKey, regions, splits, runs, read, true, throughput);
  }

  private static List<String> unbackedKey(TableLayout layout) {
    return layout.keyIsUnique() ? List.of() : layout.sourceKeyNames();
  }

  private static boolean takesRowLocks(SourceTable table) {
    return table.splitting() == SourceTable.Splitting.LOOKUPS && !table.snapshotIsolation();
  }

  private long rowsEach(SourceTable table, TaskLimits limits) {
    long most =
        Math.min(
            limits.readRows(throughput),
            takesRowLocks(table) ? MOST_LOCKING_LOOKUPS : Long.MAX_VALUE);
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
            subject.source(),
            split,
            subject.allowTableLock(),
            subject.layout(),
            subject.hashKey(),
            subject.folder()),
        (now, rows, took) -> now.after(split, rows, took, mostRows));
  }

  private SnapshotProgress after(
      SnapshotSplit split, SnapshotTasks.Rows rows, Duration took, long mostRows) {
    SnapshotRead added = rows.read();
    return new SnapshotProgress(
        start,
        onlyKeys,
        splitKey,
        regions,
        Lists.without(splits, split),
        Lists.plus(runs, rows.runs()),
        new SnapshotRead(
            rows() + added.rows(),
            Collections.max(List.of(read.lastRead(), added.lastRead())),
            added.heldThrough()),
        checked,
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
        onlyKeys,
        splitKey,
        Lists.replaced(regions, 0, rest),
        Lists.plus(splits, cut),
        runs,
        read,
        checked,
        throughput);
  }
}

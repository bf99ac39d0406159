package io.tailrace.engine.job;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.ChangeCursor;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.PerKey;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.spill.SortedRun;
import io.tailrace.engine.state.TableState;
import io.tailrace.engine.task.ReadChangesTask;
import io.tailrace.engine.task.TileChangesTask;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The progress of reading ranges of changes.
 *
 * @param ranges in log order
 * @param removals how many of the rows are deletes and before images
 * @param earliestMicros the lowest commit time among the rows
 */
public record ReadProgress(
    List<Range> ranges, long removals, long earliestMicros, ThroughputEstimate throughput) {
  static final ReadProgress NONE =
      new ReadProgress(List.of(), 0, Long.MAX_VALUE, ThroughputEstimate.UNKNOWN);

  /** Reads that are expected to have fewer rows than this share a round trip, up to as many. */
  public static final long SHARED_ROWS = 2 * RangePlanner.FLOOR_ROWS;

  /** The expected rows of a range that may be of any size, and is not to be split further. */
  private static final long UNKNOWN_ROWS = Long.MAX_VALUE;

  /** One range, and how far it is read. */
  public record Range(
      Lsn after,
      Lsn through,
      @Nullable ChangeCursor cursor,
      long expectedRows,
      long rows,
      List<SortedRun> runs) {
    static Range of(LsnRange lsns, long expectedRows) {
      return new Range(lsns.after(), lsns.through(), null, expectedRows, 0, List.of());
    }

    boolean isRead() {
      return after.equals(through);
    }
  }

  /** Rows that come from no range of the log. */
  static ReadProgress ofRepairs(List<SortedRun> runs, Position at) {
    // Which of them remove a row is not known here, so the stored rows are always looked for.
    return new ReadProgress(
        List.of(new Range(Lsn.ZERO, Lsn.ZERO, null, 0, 0, runs)),
        runs.size(),
        Values.micros(at.time()),
        ThroughputEstimate.UNKNOWN);
  }

  public long rows() {
    return ranges.stream().mapToLong(Range::rows).sum();
  }

  /** In log order. */
  public List<SortedRun> runs() {
    return ranges.stream().flatMap(range -> range.runs().stream()).toList();
  }

  boolean isDone() {
    return ranges.stream().allMatch(Range::isRead);
  }

  /** With the backlog's changes up to that position still to read. */
  ReadProgress plus(Backlog backlog, Position through, TaskLimits limits) {
    // The count stopped at the limit, so one transaction that reaches it may be of any size.
    boolean huge = backlog.limit().equals(backlog.oldest());
    boolean oneCommit = backlog.oldest().equals(Optional.of(through));
    boolean indivisible = huge || (oneCommit && isWorthTiling(backlog.rowCount(), limits));
    Range range =
        Range.of(
            new LsnRange(backlog.position().lsn(), through.lsn()),
            indivisible ? UNKNOWN_ROWS : backlog.rowCount());
    return new ReadProgress(
        Lists.plus(ranges, List.of(range)), removals, earliestMicros, throughput);
  }

  ReadProgress cutOff() {
    return isDone()
        ? this
        : new ReadProgress(ranges, removals, earliestMicros, throughput.slower());
  }

  ReadProgress withRuns(UnaryOperator<SortedRun> change) {
    return new ReadProgress(
        Lists.mapped(
            ranges,
            r ->
                new Range(
                    r.after(),
                    r.through(),
                    r.cursor(),
                    r.expectedRows(),
                    r.rows(),
                    Lists.mapped(r.runs(), change))),
        removals,
        earliestMicros,
        throughput);
  }

  List<Step<ReadProgress, ?>> steps(TableState target, JobTable table, TaskLimits limits) {
    return ranges.stream()
        .filter(range -> !range.isRead())
        .<Step<ReadProgress, ?>>map(
            range ->
                range.rows() == 0
                        && range.expectedRows() != UNKNOWN_ROWS
                        && isWorthTiling(range.expectedRows(), limits)
                    ? tile(range, target, limits)
                    : read(range, target, table, limits))
        .toList();
  }

  private static boolean isWorthTiling(long rows, TaskLimits limits) {
    return new RangePlanner(limits.limits().floorRows()).worthTiling(rows, limits.parallelism());
  }

  private static Step<ReadProgress, List<LsnRange>> tile(
      Range range, TableState target, TaskLimits limits) {
    return new Step<>(
        range.through(),
        Lane.SMALL_READ,
        new TileChangesTask(
            target.origin(), new LsnRange(range.after(), range.through()), limits.parallelism()),
        (now, tiles, took) ->
            new ReadProgress(
                Lists.replaced(
                    now.ranges,
                    now.indexOf(range.through()),
                    tiles.stream().map(tile -> Range.of(tile, UNKNOWN_ROWS)).toList()),
                now.removals,
                now.earliestMicros,
                now.throughput));
  }

  private Step<ReadProgress, PerKey<Integer, ReadChangesTask.Read>> read(
      Range range, TableState target, JobTable table, TaskLimits limits) {
    TableLayout layout = target.layout();
    ChangeRead read =
        new ChangeRead(
            table.selected().source(),
            target.origin().feed(),
            layout.columns(),
            oldImages(layout),
            layout.key(),
            range.after(),
            range.cursor(),
            range.through(),
            target.position(),
            Math.max(2, limits.readRows(throughput)));
    // Only a first read can be small: what follows a full one is of unknown size.
    long expectedRows = range.rows() == 0 ? range.expectedRows() : UNKNOWN_ROWS;
    return new Step<>(
        range.through(),
        expectedRows < SHARED_ROWS ? Lane.SMALL_READ : Lane.READ,
        new ReadChangesTask(
            List.of(
                new ReadChangesTask.Part(
                    read, layout, table.hashKey(), table.stagingFolder(), expectedRows)),
            limits.limits().inlineBytes()),
        (now, answers, took) -> now.after(range.through(), answers.get(0), took));
  }

  private ReadProgress after(Lsn through, ReadChangesTask.Read read, Duration took) {
    int index = indexOf(through);
    Range range = ranges.get(index);
    ChangeRead.Result result = read.result();
    Range further =
        new Range(
            result.after(),
            through,
            result.cursor(),
            range.expectedRows(),
            range.rows() + result.rows(),
            Lists.plus(range.runs(), read.runs()));
    return new ReadProgress(
        Lists.replaced(ranges, index, List.of(further)),
        removals + result.removals(),
        Math.min(earliestMicros, result.earliestMicros()),
        throughput.after(result.rows(), took, result.cursor() != null));
  }

  private int indexOf(Lsn through) {
    return ranges.stream().map(Range::through).toList().indexOf(through);
  }

  private static ChangeRead.OldImages oldImages(TableLayout layout) {
    boolean keyIsEnough =
        layout.scdType() == ScdType.SCD_TYPE_1
            && layout.keyStaysUnique()
            && layout.key().stream().noneMatch(i -> layout.columns().get(i).sourceType().isLarge());
    return keyIsEnough ? ChangeRead.OldImages.KEY_ONLY : ChangeRead.OldImages.COMPLETED;
  }
}

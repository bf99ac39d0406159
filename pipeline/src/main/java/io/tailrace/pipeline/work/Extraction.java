package io.tailrace.pipeline.work;

import io.tailrace.core.log.ChangeCursor;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.state.TableState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The progress of reading ranges of changes. Its fields are stored with staged work. */
public final class Extraction {
  /** One range, and how far it is read. */
  static final class Range {
    Lsn after = Lsn.ZERO;
    Lsn through = Lsn.ZERO;
    @Nullable ChangeCursor cursor;
    long expectedRows;
    long rows;
    final List<Run> runs = new ArrayList<>();

    boolean isRead() {
      return after.equals(through);
    }
  }

  public record RangeRead(Lsn toLsn, long rows) {}

  /** A read that waits to be made, perhaps together with those of other tables. */
  public record Pending(ExtractTask.Part part, long expectedRows, Taker taker) {}

  public interface Taker {
    void take(ChangeRead.Result result, List<Run> runs, Duration took);
  }

  final List<Range> ranges = new ArrayList<>();
  long removals;
  long earliestMicros = Long.MAX_VALUE;
  private ThroughputEstimate pace = ThroughputEstimate.UNKNOWN;

  public List<RangeRead> ranges() {
    return ranges.stream().map(range -> new RangeRead(range.through, range.rows)).toList();
  }

  public long rows() {
    return ranges.stream().mapToLong(range -> range.rows).sum();
  }

  void add(LsnRange lsns, long expectedRows) {
    Range range = new Range();
    range.after = lsns.after();
    range.through = lsns.through();
    range.expectedRows = expectedRows;
    ranges.add(range);
  }

  /** Takes rows that come from no range of the log. */
  void addRepairs(List<Run> runs, Position at) {
    Range range = new Range();
    range.runs.addAll(runs);
    ranges.add(range);
    // Which of them remove a row is not known here, so the stored rows are always looked for.
    removals = runs.size();
    earliestMicros = Values.micros(at.time());
  }

  boolean isDone() {
    return ranges.stream().allMatch(Range::isRead);
  }

  void interrupted() {
    if (!isDone()) {
      pace = pace.slower();
    }
  }

  /** In log order. */
  public List<Run> runs() {
    return ranges.stream().flatMap(range -> range.runs.stream()).toList();
  }

  List<Pending> pending(TableName table, TableState target, String folder, Allowance allowance) {
    TableLayout layout = target.layout();
    long maxRows = Math.max(2, allowance.readRows(pace));
    List<Pending> pending = new ArrayList<>();
    for (Range range : ranges.stream().filter(range -> !range.isRead()).toList()) {
      ChangeRead read =
          new ChangeRead(
              table,
              target.instance().name(),
              layout.columns(),
              oldImages(layout),
              layout.key(),
              range.after,
              range.cursor,
              range.through,
              target.position(),
              maxRows);
      pending.add(
          new Pending(
              new ExtractTask.Part(read, layout, folder),
              // Only a first read can be small: what follows a full one is of unknown size.
              range.rows == 0 ? range.expectedRows : Long.MAX_VALUE,
              (result, runs, took) -> {
                range.after = result.after();
                range.cursor = result.cursor();
                range.rows += result.rows();
                range.runs.addAll(runs);
                removals += result.removals();
                earliestMicros = Math.min(earliestMicros, result.earliestMicros());
                pace = pace.after(result.rows(), took, result.cursor() != null);
              }));
    }
    return pending;
  }

  private static ChangeRead.OldImages oldImages(TableLayout layout) {
    boolean keyIsEnough =
        layout.scdType() == ScdType.SCD_TYPE_1
            && layout.keyStaysUnique()
            && layout.key().stream().noneMatch(i -> layout.columns().get(i).sourceType().isLarge());
    return keyIsEnough ? ChangeRead.OldImages.KEY_ONLY : ChangeRead.OldImages.COMPLETED;
  }
}

package io.tailrace.core.log;

import java.util.ArrayList;
import java.util.List;

/** Splits a batch into ranges that hold equal rows of the change table, and whole commits. */
public final class RangePlanner {
  /** Below this, a further query and connection cost more than reading in parallel saves. */
  public static final long FLOOR_ROWS = 50_000;

  private final long floorRows;

  public RangePlanner(long floorRows) {
    this.floorRows = floorRows;
  }

  /** Whether a batch of at most that many rows can become more than one range. */
  public boolean worthTiling(long rowCount, int parallelism) {
    return parallelism > 1 && rowCount >= 2 * floorRows;
  }

  /** Covers the batch exactly. The tiles are in LSN order. */
  public List<LsnRange> ranges(LsnRange batch, List<Tile> tiles) {
    List<Lsn> ends = new ArrayList<>();
    Lsn closedThrough = batch.after();
    long openRows = 0;
    for (Tile tile : tiles) {
      // A tile that lies inside one commit is already in the range that ends with that commit.
      if (!tile.largestLsn().isAfter(closedThrough)) {
        continue;
      }
      openRows += tile.rowCount();
      if (openRows >= floorRows && tile.largestLsn().isBefore(batch.through())) {
        closedThrough = tile.largestLsn();
        ends.add(closedThrough);
        openRows = 0;
      }
    }
    if (openRows < floorRows && !ends.isEmpty()) {
      ends.remove(ends.size() - 1);
    }
    ends.add(batch.through());

    List<LsnRange> ranges = new ArrayList<>();
    Lsn after = batch.after();
    for (Lsn end : ends) {
      ranges.add(new LsnRange(after, end));
      after = end;
    }
    return ranges;
  }
}

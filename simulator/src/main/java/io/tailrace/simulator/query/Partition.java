package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sorted rows of one partition of a window. Peers are rows that the order does not part. */
final class Partition {
  private final List<Slot> slots;
  private final List<Ordering.Keyed<Object[]>> rows;
  private final int[] firstPeer;
  private final int[] lastPeer;

  Partition(List<Slot> slots, List<Ordering.Keyed<Object[]>> rows, Ordering order) {
    this.slots = slots;
    this.rows = rows;
    firstPeer = new int[rows.size()];
    lastPeer = new int[rows.size()];
    int start = 0;
    for (int end = 1; end <= rows.size(); end++) {
      if (end == rows.size() || order.compare(rows.get(start).key(), rows.get(end).key()) != 0) {
        Arrays.fill(firstPeer, start, end, start);
        Arrays.fill(lastPeer, start, end, end - 1);
        start = end;
      }
    }
  }

  int size() {
    return rows.size();
  }

  /** Makes a row the current one. */
  void moveTo(int row) {
    Slot.restore(slots, rows.get(row).item());
  }

  @Nullable Object evaluate(Bound expression, int row) {
    moveTo(row);
    return expression.evaluate();
  }

  int firstPeer(int row) {
    return firstPeer[row];
  }

  /** The first row of a row's frame. */
  int frameStart(Expression.Frame frame, int row) {
    if (frame.from() == Long.MIN_VALUE) {
      return 0;
    }
    return frame.rows() ? shifted(row, frame.from(), 0) : firstPeer[row];
  }

  /** The row after the last of a row's frame. */
  int frameEnd(Expression.Frame frame, int row) {
    if (frame.to() == Long.MAX_VALUE) {
      return size();
    }
    return frame.rows() ? shifted(row, frame.to(), 1) : lastPeer[row] + 1;
  }

  private int shifted(int row, long offset, int extra) {
    long distance = Math.max(-size() - 1L, Math.min(size(), offset));
    return (int) Math.max(0, Math.min(size(), row + distance + extra));
  }
}

package io.tailrace.core.apply;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code SCD_TYPE_1} with no key. The "key" is the whole row, and its copies are counted. */
final class KeylessRule implements Rule {
  /** Rows of one key can still differ, in columns that the source has dropped. */
  private static final class Copies {
    final Row row;
    long count = 1;

    Copies(Row row) {
      this.row = row;
    }
  }

  private final ApplyPlan plan;
  private final Output output;
  private final Deque<Copies> copies = new ArrayDeque<>();

  /** Changes in rows held, apart from the snapshot's. It is negative while a removal has no row. */
  private long balance;

  private @Nullable Row lastAdded;

  KeylessRule(ApplyPlan plan, Output output) {
    this.plan = plan;
    this.output = output;
  }

  @Override
  public void stored(Row row) {
    Copies last = copies.peekLast();
    if (last != null && IntStream.range(0, row.width()).allMatch(i -> row.sameValue(i, last.row))) {
      last.count++;
    } else {
      copies.add(new Copies(row));
    }
  }

  @Override
  public void snapshot(Row row) {
    stored(row);
    output.count(1, 0);
  }

  @Override
  public void change(Row row) {
    if (plan.snapshotHolds(row)) {
      return;
    }
    balance += row.adds() ? 1 : -1;
    if (row.adds()) {
      lastAdded = row;
    }
  }

  @Override
  public void repair(Row row) {
    balance += RepairRows.copies(row);
    lastAdded = row;
  }

  @Override
  public void endKey() {
    output.count(Math.max(0, balance), Math.max(0, -balance));
    long toRemove = Math.max(0, -balance);
    for (Copies held : copies) {
      long removed = Math.min(toRemove, held.count);
      toRemove -= removed;
      repeat(held.row, held.count - removed);
    }
    if (toRemove > 0) {
      throw ApplyErrors.rowMissing(plan.table());
    }
    if (lastAdded != null) {
      repeat(lastAdded, balance);
    }
    copies.clear();
    balance = 0;
    lastAdded = null;
  }

  private void repeat(Row row, long times) {
    for (long i = 0; i < times; i++) {
      output.add(row);
    }
  }
}

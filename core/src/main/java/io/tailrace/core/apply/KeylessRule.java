package io.tailrace.core.apply;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** {@code SCD_TYPE_1} with no key. The "key" is the whole row, and its copies are counted. */
final class KeylessRule implements Rule {
  /** Rows of one key can still differ: in columns that the source has dropped, and in ours. */
  private static final class Copies {
    final RowKind kind;
    final Row row;
    long count;

    Copies(RowKind kind, Row row, long count) {
      this.kind = kind;
      this.row = row;
      this.count = count;
    }
  }

  private final ApplyPlan plan;
  private final Output output;
  private final int fieldCount;
  private final Deque<Copies> copies = new ArrayDeque<>();

  /** Changes in rows held, apart from the snapshot's. It is negative while a removal has no row. */
  private long balance;

  private @Nullable Row lastAdded;

  KeylessRule(ApplyPlan plan, Output output) {
    this.plan = plan;
    this.output = output;
    this.fieldCount = plan.layout().fields().size();
  }

  @Override
  public void stored(Row row) {
    hold(RowKind.STORED, row, fieldCount);
  }

  @Override
  public void snapshot(Row row) {
    hold(RowKind.SNAPSHOT, row, row.width());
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

  /** Its additions do not cancel its removals, since the rows may differ in dropped columns. */
  @Override
  public void repair(Row row) {
    long count = RepairRows.copies(row);
    if (count < 0) {
      balance += count;
    } else {
      copies.add(new Copies(RowKind.REPAIR, row, count));
      output.count(count, 0);
    }
  }

  @Override
  public void endKey() {
    output.count(Math.max(0, balance), Math.max(0, -balance));
    if (lastAdded != null && balance > 0) {
      copies.add(new Copies(RowKind.CHANGE, lastAdded, balance));
    }
    long toRemove = Math.max(0, -balance);
    for (Copies held : copies) {
      long removed = Math.min(toRemove, held.count);
      toRemove -= removed;
      write(held, removed);
    }
    if (toRemove > 0) {
      throw ApplyErrors.rowMissing(plan.table());
    }
    copies.clear();
    balance = 0;
    lastAdded = null;
  }

  private void hold(RowKind kind, Row row, int columns) {
    Copies last = copies.peekLast();
    if (last != null && last.kind == kind && row.sameValues(last.row, columns)) {
      last.count++;
    } else {
      copies.add(new Copies(kind, row, 1));
    }
  }

  private void write(Copies held, long removed) {
    for (long i = 0; i < held.count; i++) {
      if (held.kind == RowKind.STORED && i < removed) {
        output.remove(held.row);
      } else if (held.kind == RowKind.STORED) {
        output.keep(held.row);
      } else if (i >= removed) {
        output.mark(held.kind, held.row, false);
        output.put(null, held.row);
      }
    }
  }
}

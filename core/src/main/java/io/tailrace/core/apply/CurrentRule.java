package io.tailrace.core.apply;

import org.jspecify.annotations.Nullable;

/** {@code SCD_TYPE_1} with a key. Replaying a change that the row already shows does no harm. */
final class CurrentRule extends KeyedRule {
  private @Nullable Row stored;
  private @Nullable Row current;

  CurrentRule(ApplyPlan plan, Output output) {
    super(plan, output);
  }

  @Override
  public void stored(Row row) {
    stored = row;
    current = row;
  }

  @Override
  public void snapshot(Row row) {
    if (current != null) {
      requireSameRow(row);
    }
    current = row;
  }

  @Override
  public void repair(Row row) {
    current = RepairRows.keyRow(row);
  }

  @Override
  void apply(Transaction transaction) {
    current = transaction.after(current);
  }

  @Override
  @Nullable Row row() {
    return current;
  }

  @Override
  void finishKey() {
    if (current != null) {
      output.add(current);
      output.count(current.equals(stored) ? 0 : 1, 0);
    } else if (stored != null) {
      output.count(0, 1);
    }
    stored = null;
    current = null;
  }
}

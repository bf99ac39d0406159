package io.tailrace.core.apply;

import io.tailrace.core.schema.TableLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code SCD_TYPE_1} with a key. Replaying a change that the row already shows does no harm. */
final class CurrentRule extends KeyedRule {
  private final Output output;
  private final boolean oldValues;
  private final int deletedFlag;
  private @Nullable Row stored;
  private @Nullable Row current;

  /** The last row that the key had, which a soft delete keeps. */
  private @Nullable Row last;

  private @Nullable Row cause;
  private RowKind causeKind = RowKind.STORED;

  CurrentRule(ApplyPlan plan, Output output, boolean oldValues) {
    super(plan);
    this.output = output;
    this.oldValues = oldValues;
    this.deletedFlag = plan.layout().ownFields().indexOf(TableLayout.DELETED);
  }

  @Override
  public void stored(Row row) {
    boolean deleted = row.isSet(deletedFlag);
    if (stored != null) {
      // Only another program gives a key a second row.
      output.remove(deleted ? row : stored);
      output.count(0, 1);
      if (deleted) {
        return;
      }
    }
    stored = row;
    last = row;
    current = deleted ? null : row;
  }

  @Override
  public void snapshot(Row row) {
    if (current != null) {
      requireSameRow(row);
    }
    become(row, RowKind.SNAPSHOT, row);
  }

  @Override
  public void repair(Row row) {
    become(RepairRows.keyRow(row), RowKind.REPAIR, row);
  }

  @Override
  void apply(Transaction transaction) {
    become(transaction.after(current), RowKind.CHANGE, transaction.first());
  }

  @Override
  @Nullable Row row() {
    return current;
  }

  @Override
  void finishKey() {
    Row row = deletedFlag >= 0 ? last : current;
    boolean deleted = current == null;
    if (row == null) {
      if (stored != null) {
        output.remove(stored);
        output.count(0, 1);
      }
    } else if (stored != null
        && (cause == null
            || (oldValues && stored.isSet(deletedFlag) == deleted && row.sameValues(stored)))) {
      output.keep(stored);
    } else {
      output.mark(causeKind, Objects.requireNonNull(cause), deleted);
      output.put(stored, row);
      output.count(deleted ? 0 : 1, deleted ? 1 : 0);
    }
    stored = null;
    current = null;
    last = null;
    cause = null;
  }

  private void become(@Nullable Row row, RowKind kind, Row by) {
    if (!Objects.equals(row, current)) {
      current = row;
      last = row == null ? last : row;
      cause = by;
      causeKind = kind;
    }
  }
}

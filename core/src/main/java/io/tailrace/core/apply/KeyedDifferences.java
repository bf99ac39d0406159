package io.tailrace.core.apply;

import io.tailrace.core.model.ScdType;
import io.tailrace.core.schema.TableLayout;
import org.jspecify.annotations.Nullable;

/** Finds the keys whose current rows a snapshot and some changes really alter. */
final class KeyedDifferences extends KeyedRule {
  private final RepairRows repairs;
  private final int deletedFlag;
  private final boolean history;
  private @Nullable Row stored;
  private boolean duplicated;
  private @Nullable Row wanted;

  KeyedDifferences(ApplyPlan plan, RepairRows repairs) {
    super(plan);
    this.repairs = repairs;
    this.history = plan.layout().scdType() == ScdType.SCD_TYPE_2;
    this.deletedFlag = plan.layout().ownFields().indexOf(TableLayout.DELETED);
  }

  @Override
  public void stored(Row row) {
    if (history && !row.extra(HistoryRule.END_AT).isNull(row.index())) {
      return;
    }
    duplicated = stored != null;
    stored = row;
    if (!plan.withSnapshot() && !row.isSet(deletedFlag)) {
      wanted = row;
    }
  }

  @Override
  public void snapshot(Row row) {
    if (wanted != null) {
      requireSameRow(row);
    }
    wanted = row;
  }

  @Override
  void apply(Transaction transaction) {
    wanted = transaction.after(wanted);
  }

  @Override
  @Nullable Row row() {
    return wanted;
  }

  @Override
  void finishKey() {
    Row live = stored == null || stored.isSet(deletedFlag) ? null : stored;
    if (wanted != null) {
      if (duplicated
          || live == null
          || !(history
              ? HistoryRule.shows(plan.layout(), live, wanted)
              : live.sameValues(wanted))) {
        repairs.add(wanted, 1);
      }
    } else if (stored != null && (duplicated || live != null)) {
      repairs.add(stored, -1);
    }
    stored = null;
    duplicated = false;
    wanted = null;
  }
}

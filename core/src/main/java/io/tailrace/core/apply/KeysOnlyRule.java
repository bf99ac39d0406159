package io.tailrace.core.apply;

import io.tailrace.core.model.ScdType;
import io.tailrace.core.schema.TableLayout;
import org.jspecify.annotations.Nullable;

/**
 * Lets a snapshot of keys alone stand for a whole one. A key that the source still has keeps its
 * stored row, so that the rule behind it sees nothing but deletes.
 */
final class KeysOnlyRule implements Rule {
  private final Rule rule;
  private final boolean history;
  private final int deletedFlag;
  private @Nullable Row current;

  KeysOnlyRule(Rule rule, TableLayout layout) {
    this.rule = rule;
    this.history = layout.scdType() == ScdType.SCD_TYPE_2;
    this.deletedFlag = layout.ownFields().indexOf(TableLayout.DELETED);
  }

  @Override
  public void stored(Row row) {
    if (history ? row.extra(HistoryRule.END_AT).isNull(row.index()) : !row.isSet(deletedFlag)) {
      current = row;
    }
    rule.stored(row);
  }

  @Override
  public void snapshot(Row key) {
    if (current != null) {
      rule.snapshot(current);
      current = null;
    }
  }

  @Override
  public void change(Row row) {
    rule.change(row);
  }

  @Override
  public void repair(Row row) {
    rule.repair(row);
  }

  @Override
  public void endKey() {
    current = null;
    rule.endKey();
  }
}

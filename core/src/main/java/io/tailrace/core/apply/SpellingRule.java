package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.schema.TableLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes the rows of all spellings of a key, and shows the rule behind it each spelling as a key of
 * its own. Change tracking names a changed key in only one spelling, so a change of one is a delete
 * of the others.
 */
final class SpellingRule implements Rule {
  private record Seen(RowKind kind, Row row) {}

  private final Rule rule;
  private final TableLayout layout;
  private final List<Seen> rows = new ArrayList<>();

  SpellingRule(Rule rule, TableLayout layout) {
    this.rule = rule;
    this.layout = layout;
  }

  @Override
  public void stored(Row row) {
    rows.add(new Seen(RowKind.STORED, row));
  }

  @Override
  public void snapshot(Row row) {
    rows.add(new Seen(RowKind.SNAPSHOT, row));
  }

  @Override
  public void change(Row row) {
    rows.add(new Seen(RowKind.CHANGE, row));
  }

  @Override
  public void repair(Row row) {
    rows.add(new Seen(RowKind.REPAIR, row));
  }

  @Override
  public void endKey() {
    List<Row> spellings = new ArrayList<>(1);
    for (Seen seen : rows) {
      if (spellings.stream().noneMatch(other -> isSpelledAlike(other, seen.row()))) {
        spellings.add(seen.row());
        show(seen.row());
      }
    }
    rows.clear();
  }

  private void show(Row spelling) {
    for (Seen seen : rows) {
      Row row = seen.row();
      if (isSpelledAlike(spelling, row)) {
        rule.take(seen.kind(), row);
      } else if (seen.kind() == RowKind.CHANGE && !hasChangeBeside(spelling, row)) {
        rule.change(deleteOf(spelling, row));
      }
    }
    rule.endKey();
  }

  /** Whether the read that brought a change has spoken of this spelling too. */
  private boolean hasChangeBeside(Row spelling, Row change) {
    return rows.stream()
        .anyMatch(
            seen ->
                seen.kind() == RowKind.CHANGE
                    && isSpelledAlike(spelling, seen.row())
                    && seen.row().sameValue(change.width() + Changes.COMMIT_LSN, change));
  }

  private Row deleteOf(Row spelling, Row change) {
    ColumnBatch delete = ColumnBatch.empty(RowKind.CHANGE.types(layout));
    for (int column = 0; column < delete.columns().size(); column++) {
      Row from = column < change.width() ? spelling : change;
      if (column == change.width() + Changes.OPERATION) {
        delete.column(column).addLong(Changes.DELETE);
      } else {
        delete.column(column).add(from.batch().column(column), from.index());
      }
    }
    return new Row(delete, 0, change.width());
  }

  private boolean isSpelledAlike(Row one, Row other) {
    for (int column : layout.key()) {
      if (!one.sameValue(column, other)) {
        return false;
      }
    }
    return true;
  }
}

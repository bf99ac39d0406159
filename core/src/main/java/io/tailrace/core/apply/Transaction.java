package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one source transaction did to one key.
 *
 * <p>Within a statement the server may log a key's new row before it removes the old one, as in
 * {@code SET k = k + 1}. A key that stays unique has at most one row when a statement ends, so a
 * removal always means the oldest row. Without that guarantee, it means the row that it describes.
 */
final class Transaction {
  private final ApplyPlan plan;
  private final Row first;
  private final boolean removesOldest;

  /** The rows that it added and no removal described. Type 1 may read only a removal's key. */
  private final List<Row> added = new ArrayList<>(0);

  private final boolean matchesRows;

  private @Nullable Row firstRemoval;
  private @Nullable Row lastAdded;
  private boolean removedEarlierRow;
  private long balance;

  Transaction(ApplyPlan plan, Row first) {
    TableLayout layout = plan.layout();
    this.plan = plan;
    this.first = first;
    // A removal cannot tell apart rows that differ only in text, ntext or image values.
    this.removesOldest =
        layout.keyStaysUnique() || (layout.keyIsUnique() && layout.hasLegacyLargeColumn());
    this.matchesRows =
        !removesOldest
            || (layout.scdType() == ScdType.SCD_TYPE_2
                && inOverlap()
                && !layout.hasLegacyLargeColumn());
  }

  boolean includes(Row change) {
    return first.sameValue(first.width() + Changes.COMMIT_LSN, change);
  }

  void add(Row change) {
    if (change.removes()) {
      remove(change);
    }
    if (change.adds()) {
      balance++;
      lastAdded = change;
      if (matchesRows) {
        added.add(change);
      }
    }
  }

  private void remove(Row change) {
    balance--;
    boolean cancelled = cancelAdded(change);
    boolean earlierRow = removesOldest ? balance < 0 : !cancelled;
    if (firstRemoval == null || (earlierRow && !removedEarlierRow && !removesOldest)) {
      firstRemoval = change;
    }
    removedEarlierRow |= earlierRow;
  }

  Row first() {
    return first;
  }

  Lsn lsn() {
    return first.lsn(Changes.COMMIT_LSN);
  }

  long commitMicros() {
    return first.commitMicros();
  }

  boolean inOverlap() {
    return plan.inOverlap(commitMicros());
  }

  /** Whether it is known to have removed just the rows that it added. */
  boolean undidItself() {
    return matchesRows && balance == 0 && added.isEmpty();
  }

  boolean onlyAdded() {
    return balance > 0 && !removedEarlierRow;
  }

  boolean added(Row row) {
    return added.stream().anyMatch(image -> shows(image, row));
  }

  /** A removal may lack a value, so only those that it has count. */
  boolean removedOtherThan(@Nullable Row row) {
    Row removal = firstRemoval;
    List<StoredColumn> columns = plan.layout().columns();
    return removedEarlierRow
        && removal != null
        && row != null
        && IntStream.range(0, columns.size())
            .anyMatch(
                i -> columns.get(i).isLive() && !removal.isNull(i) && !removal.sameValue(i, row));
  }

  boolean removed(Row row) {
    return removedEarlierRow && firstRemoval != null && shows(firstRemoval, row);
  }

  /** The key's row before the transaction, as far as its changes show it; else the given one. */
  @Nullable Row before(@Nullable Row known) {
    if (!existed(known)) {
      return null;
    }
    return removedEarlierRow || removesOldest ? firstRemoval : known;
  }

  /**
   * The key's row after the transaction. In the overlap, the given one may be from a later time.
   */
  @Nullable Row after(@Nullable Row known) {
    boolean changesDecide = plan.layout().keyStaysUnique() || inOverlap();
    if (!changesDecide && known == null && removedEarlierRow && balance >= 0) {
      throw ApplyErrors.rowMissing(plan.table());
    }
    long rows = ((changesDecide ? existed(known) : known != null) ? 1 : 0) + balance;
    if (rows > 1) {
      throw ApplyErrors.keyNotUnique(plan.table(), plan.layout().keyNames());
    }
    if (rows < 1) {
      return null;
    }
    if (removesOldest) {
      return lastAdded;
    }
    return added.isEmpty() ? known : added.get(added.size() - 1);
  }

  private boolean existed(@Nullable Row known) {
    if (removedEarlierRow) {
      return true;
    }
    // It added a row first. If a removal then described another one, that one was there before.
    return balance == 0 && (known != null || !added.isEmpty());
  }

  private boolean cancelAdded(Row removal) {
    for (int i = 0; i < added.size(); i++) {
      if (describes(removal, added.get(i))) {
        added.remove(i);
        return true;
      }
    }
    return false;
  }

  private boolean describes(Row removal, Row row) {
    List<StoredColumn> columns = plan.layout().columns();
    return IntStream.range(0, columns.size())
        .allMatch(i -> columns.get(i).sourceType().isLegacyLarge() || removal.sameValue(i, row));
  }

  /** Whether a change has the values of a snapshot's row, which lacks the dropped columns. */
  private boolean shows(Row image, Row row) {
    List<StoredColumn> columns = plan.layout().columns();
    return IntStream.range(0, columns.size())
        .allMatch(i -> !columns.get(i).isLive() || image.sameValue(i, row));
  }
}

package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.schema.StoredColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one source transaction did to one key.
 *
 * <p>Within a statement the server may log a key's new row before it removes the old one, as in
 * {@code SET k = k + 1}. A unique key has at most one row when a statement ends, so a removal
 * always means the oldest row. Without that guarantee, it means the row that it describes.
 */
final class Transaction {
  private final ApplyPlan plan;
  private final Row first;
  private final List<Row> added = new ArrayList<>(1);
  private @Nullable Row firstRemoval;
  private @Nullable Row lastAdded;
  private boolean removedEarlierRow;
  private long balance;

  Transaction(ApplyPlan plan, Row first) {
    this.plan = plan;
    this.first = first;
  }

  boolean includes(Row change) {
    return first.sameValue(first.width() + Changes.COMMIT_LSN, change);
  }

  void add(Row change) {
    if (change.adds()) {
      balance++;
      lastAdded = change;
      if (!plan.layout().keyIsUnique()) {
        added.add(change);
      }
      return;
    }
    balance--;
    boolean earlierRow = plan.layout().keyIsUnique() ? balance < 0 : !cancelAdded(change);
    if (firstRemoval == null
        || (earlierRow && !removedEarlierRow && !plan.layout().keyIsUnique())) {
      firstRemoval = change;
    }
    removedEarlierRow |= earlierRow;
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

  /** The key's row before the transaction, as far as its changes show it; else the given one. */
  @Nullable Row before(@Nullable Row known) {
    if (!existed(known)) {
      return null;
    }
    return removedEarlierRow || plan.layout().keyIsUnique() ? firstRemoval : known;
  }

  /**
   * The key's row after the transaction. In the overlap, the given one may be from a later time.
   */
  @Nullable Row after(@Nullable Row known) {
    boolean existed = (plan.layout().keyIsUnique() || inOverlap()) ? existed(known) : known != null;
    long rows = (existed ? 1 : 0) + balance;
    if (rows > 1) {
      throw ApplyErrors.keyNotUnique(plan.table(), plan.layout().keyNames());
    }
    if (rows < 1) {
      return null;
    }
    if (plan.layout().keyIsUnique()) {
      return lastAdded;
    }
    return added.isEmpty() ? known : added.get(added.size() - 1);
  }

  private boolean existed(@Nullable Row known) {
    return removedEarlierRow || (balance == 0 && known != null);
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
}

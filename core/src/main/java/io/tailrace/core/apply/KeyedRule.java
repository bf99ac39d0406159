package io.tailrace.core.apply;

import io.tailrace.core.rows.Values;
import org.jspecify.annotations.Nullable;

/** Reduces a key's changes to the net effect of each source transaction. */
abstract class KeyedRule implements Rule {
  /** U+FFFD, which the driver puts in place of text that it cannot decode. */
  private static final String UNDECODED = "\uFFFD";

  final ApplyPlan plan;

  private @Nullable Transaction transaction;
  private boolean keyChanged;

  /**
   * A snapshot's row that an insert of its key has met, until a later change turns out to make it.
   */
  private @Nullable Row unexplained;

  KeyedRule(ApplyPlan plan) {
    this.plan = plan;
  }

  abstract void apply(Transaction transaction);

  abstract void finishKey();

  /** The key's row after all that the rule has seen so far. */
  abstract @Nullable Row row();

  @Override
  public final void change(Row row) {
    if (transaction != null && !transaction.includes(row)) {
      watchAndApply(transaction);
      transaction = null;
    }
    if (transaction == null) {
      transaction = new Transaction(plan, row);
    }
    transaction.add(row);
  }

  @Override
  public final void endKey() {
    if (transaction != null) {
      watchAndApply(transaction);
      transaction = null;
    }
    if (unexplained != null && row() == null) {
      throw ApplyErrors.keyNotUnique(plan.table(), plan.layout().keyNames());
    }
    unexplained = null;
    keyChanged = false;
    finishKey();
  }

  /**
   * In the overlap, an insert that meets a row is normally older than that row. Where no index
   * backs the key, it can be a duplicate instead, whose delete would take the key's row with it.
   */
  private void watchAndApply(Transaction next) {
    if (!plan.layout().keyIsUnique() && !next.undidItself()) {
      if (!keyChanged && next.inOverlap() && next.onlyAdded()) {
        unexplained = row();
      }
      boolean removesUnseenRow = keyChanged && next.inOverlap() && next.removedOtherThan(row());
      keyChanged = true;
      if (removesUnseenRow || (unexplained != null && next.removed(unexplained))) {
        throw ApplyErrors.keyNotUnique(plan.table(), plan.layout().keyNames());
      }
      if (unexplained != null && next.added(unexplained)) {
        unexplained = null;
      }
    }
    apply(next);
  }

  /**
   * Judges a second snapshot row for one key. A scan can meet a row twice if it moves, and then its
   * changes put that right. Otherwise these are two rows, and keeping one would lose the other.
   */
  final void requireSameRow(Row second) {
    if (!plan.layout().keyIsUnique()
        || plan.layout().key().stream()
            .map(column -> Values.get(second.batch().column(column), second.index()))
            .anyMatch(value -> value instanceof String text && text.contains(UNDECODED))) {
      throw ApplyErrors.keyNotUnique(plan.table(), plan.layout().keyNames());
    }
  }
}

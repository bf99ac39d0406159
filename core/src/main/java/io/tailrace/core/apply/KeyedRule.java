package io.tailrace.core.apply;

import io.tailrace.core.rows.Values;
import org.jspecify.annotations.Nullable;

/** Reduces a key's changes to the net effect of each source transaction. */
abstract class KeyedRule implements Rule {
  /** U+FFFD, which the driver puts in place of text that it cannot decode. */
  private static final String UNDECODED = "\uFFFD";

  final ApplyPlan plan;
  final Output output;
  private @Nullable Transaction transaction;

  KeyedRule(ApplyPlan plan, Output output) {
    this.plan = plan;
    this.output = output;
  }

  abstract void apply(Transaction transaction);

  abstract void finishKey();

  @Override
  public final void change(Row row) {
    if (transaction != null && !transaction.includes(row)) {
      apply(transaction);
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
      apply(transaction);
      transaction = null;
    }
    finishKey();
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

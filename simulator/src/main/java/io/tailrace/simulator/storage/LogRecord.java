package io.tailrace.simulator.storage;

import org.jspecify.annotations.Nullable;

/** One entry of a transaction in the log. */
public sealed interface LogRecord {
  long lsn();

  /**
   * A change to a captured table: an insert has no {@code before}, a delete no {@code after}.
   *
   * <p>Records are in the order in which they apply, which in a key update is not that of their
   * {@code lsn}.
   *
   * @param definition the shape that both rows have
   */
  @SuppressWarnings("ArrayRecordComponent") // Rows are shared, never changed and never compared.
  record RowChange(
      long lsn,
      int objectId,
      TableDefinition definition,
      @Nullable Object @Nullable [] before,
      @Nullable Object @Nullable [] after)
      implements LogRecord {}

  /** Anything else that capture must meet in commit order, such as DDL. */
  record Note(long lsn, Object content) implements LogRecord {}
}

package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;

/** Turns a failure in one table's part of a poll into that table's answer. */
public final class TableFaults {
  private TableFaults() {}

  /** It throws a failure that concerns all tables. */
  public static TableSignal signal(PollTarget target, RuntimeException failure) {
    if (failure instanceof TailraceException known && known.code() == ErrorCode.TABLE_NOT_READY) {
      return new TableSignal.NotReady(
          "the transaction that is altering %s to end".formatted(target.table().source()));
    }
    if (failure instanceof Cancellation.Cancelled || TailraceException.concernsAllTables(failure)) {
      throw failure;
    }
    return new TableSignal.Failed(
        failure instanceof SchemaDrift ? failure : TailraceException.of(failure));
  }
}

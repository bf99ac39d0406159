package io.tailrace.pipeline.update;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.TailraceException;
import io.tailrace.engine.table.TableReport;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How an update ended, together with those that its schema changes started.
 *
 * @param updateId of the last update
 * @param rows the snapshot and change rows read
 * @param finalizedUntil the commit time up to which all tables are complete
 * @param error what failed the update as a whole; a table's own failure is in its report
 */
public record UpdateReport(
    String updateId,
    int updates,
    State state,
    StopReason reason,
    boolean caughtUp,
    long rows,
    Optional<Instant> finalizedUntil,
    List<TableReport> tables,
    Optional<TailraceException> error) {
  public enum State {
    COMPLETED,
    FAILED,
    CANCELED
  }
}

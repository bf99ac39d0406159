package io.tailrace.sqlserver.cdc;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.CommitLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/**
 * A table with no key tells by commit time which changes its snapshot holds. That fails if the
 * server's clock is set back near the snapshot.
 *
 * @param now by the server's clock
 * @param steps finds the steps back from an LSN up to the head
 */
record ClockWatch(Position head, Instant now, Function<Lsn, List<CommitLog.StepBack>> steps) {

  /** Commits that run side by side can take their times and their LSNs in different orders. */
  static final Duration TOLERANCE = Duration.ofSeconds(1);

  /** Whether a snapshot that began after that LSN, and is not committed, must be taken again. */
  boolean spoilsSnapshotAfter(Lsn start) {
    return hasCommitInFuture(start) || !steps.apply(start).isEmpty();
  }

  /** Whether a change can be on the wrong side of a committed snapshot. */
  boolean spoils(Overlap overlap) {
    Position start = overlap.start();
    // Then a step from that very commit came before the snapshot.
    boolean startsInFuture = start.time().isAfter(overlap.lastRead());
    return isInFuture(overlap.lastRead())
        || hasCommitInFuture(start.lsn())
        || steps.apply(start.lsn()).stream()
            .filter(step -> !(startsInFuture && step.after().equals(start.lsn())))
            .anyMatch(step -> !step.to().isAfter(overlap.lastRead()));
  }

  private boolean hasCommitInFuture(Lsn after) {
    return head.lsn().isAfter(after) && isInFuture(head.time());
  }

  private boolean isInFuture(Instant time) {
    return time.isAfter(now.plus(TOLERANCE));
  }
}

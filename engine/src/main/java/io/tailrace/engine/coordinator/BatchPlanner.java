package io.tailrace.engine.coordinator;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.engine.event.ChangesCommitted;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.table.Table;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns a poll into one batch: where it ends, and where each table's part of it ends. */
final class BatchPlanner {
  private final Setup setup;

  /** Bolder than for one read, since a batch that turns out too large is staged, not lost. */
  private ThroughputEstimate throughput = new ThroughputEstimate(50_000);

  BatchPlanner(Setup setup) {
    this.setup = setup;
  }

  /** The most change rows of one table in the next batch: fewer as the time runs out. */
  long rowLimit() {
    return Math.min(
        setup.pipeline().engine().maxRowsPerBatch(),
        throughput.rowsIn(setup.deadline().left().dividedBy(2)));
  }

  void see(ChangesCommitted commit) {
    throughput =
        throughput.after(commit.rows(), commit.times().elapsed(), 2 * commit.rows() >= rowLimit());
  }

  /** What waits for a table that can take changes, up to its next schema change. */
  static Optional<Backlog> backlog(Table table, TableSignal signal) {
    return signal instanceof TableSignal.Changes changes
            && table.job().map(Job::gathersChanges).orElse(true)
        ? Optional.of(changes.boundary().map(changes.backlog()::endingAt).orElse(changes.backlog()))
        : Optional.empty();
  }

  /**
   * Where the batch ends. No table has passed that position, so a cut can open there.
   *
   * @param reached the positions of earlier batches and of the tables that follow their changes
   */
  static Position end(Position head, Stream<Position> reached, Collection<Backlog> backlogs) {
    Optional<Lsn> furthest =
        reached
            .filter(position -> !position.isAfter(head))
            .map(Position::lsn)
            .max(Comparator.naturalOrder());
    return Backlog.cut(head, furthest, backlogs);
  }

  /** Where one table's part ends: at the open cut, if it has that still ahead. */
  static Optional<Position> through(Backlog backlog, Position end, Optional<Position> barrier) {
    return backlog.through(
        barrier.filter(cut -> cut.isAfter(backlog.position())).map(end::earlier).orElse(end));
  }
}

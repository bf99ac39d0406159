package io.tailrace.pipeline.update;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Clock;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.work.Scan;
import io.tailrace.pipeline.work.Staging;
import io.tailrace.pipeline.work.Work;
import io.tailrace.sqlserver.Poll;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/** One source table on its way into one destination, as the driver follows it during an update. */
final class Flow {
  final Selected selected;
  final Staging staging;

  /** Whether the request leaves it out. It still counts for {@code finalized_until}. */
  final boolean skipped;

  Optional<DeltaSnapshot> delta = Optional.empty();
  Optional<TableState> stored = Optional.empty();

  /** How far the table is current: its commit's position, or later if it had no changes since. */
  Optional<Position> position = Optional.empty();

  /** The capture instance to read, and what the catalog shows through it. */
  Optional<Binding> binding = Optional.empty();

  Optional<TableDescription> description = Optional.empty();
  Optional<Poll.Table> polled = Optional.empty();

  /** The last DDL that the description is known to include. */
  Lsn describedThrough = Lsn.ZERO;

  /** The DDL or new instance at which its changes must pause. */
  Optional<Boundary> boundary = Optional.empty();

  Optional<Job> job = Optional.empty();
  Optional<TailraceException> failure = Optional.empty();

  /** Why it cannot go on from its position, while a full refresh is about to mend that. */
  Optional<TailraceException> broken = Optional.empty();

  /** What it waits for, when the source is not ready for it. */
  Optional<String> waitingFor = Optional.empty();

  boolean refreshRequested;
  int catalogSurprises;
  long rows;
  Instant tidiedAt;

  /** A commit at which the source's schema changed. */
  record Boundary(Position commit, String what) {}

  Flow(Selected selected, Staging staging, boolean skipped, Instant tidiedAt) {
    this.selected = selected;
    this.staging = staging;
    this.skipped = skipped;
    this.tidiedAt = tidiedAt;
  }

  Destination destination() {
    return selected.destination();
  }

  TableName source() {
    return selected.source();
  }

  TableConfiguration configuration() {
    return selected.configuration();
  }

  boolean isActive() {
    return !skipped && failure.isEmpty();
  }

  Optional<Work> work() {
    return job.map(running -> running.work);
  }

  /** After a surprise its description is gone, and its work waits for the next review. */
  boolean canWork() {
    return isActive() && job.isPresent() && description.isPresent() && waitingFor.isEmpty();
  }

  void start(Work work, Clock clock) {
    job = Optional.of(new Job(work, clock.ticks()));
  }

  void discardWork() {
    job = Optional.empty();
    staging.discard();
  }

  boolean isSnapshotting() {
    return work().flatMap(Work::scan).isPresent();
  }

  /** Whether it has no rows to go on from until a snapshot is committed. */
  boolean needsSnapshot() {
    return stored.isEmpty() || broken.isPresent() || isSnapshotting();
  }

  boolean isSettling() {
    return stored.isPresent() && stored.get().isSettlingAt(position.orElseThrow());
  }

  boolean hasReached(Position commit) {
    return position.isPresent() && !commit.isAfter(position.get());
  }

  /**
   * Exact after a poll. After a batch the position's time stands in, which errs towards more lag.
   */
  Optional<Instant> oldestPending(Optional<Position> head) {
    if (needsSnapshot() || head.map(this::hasReached).orElse(true)) {
      return Optional.empty();
    }
    Position at = position.orElseThrow();
    return polled
        .map(Poll.Table::backlog)
        .filter(backlog -> backlog.position().equals(at))
        .map(backlog -> backlog.oldest().map(Position::time))
        .orElse(Optional.of(at.time()));
  }

  /** The state whose changes are being followed: that of its work, else of its table. */
  Optional<TableState> followed() {
    if (job.isPresent() || broken.isPresent()) {
      return work().map(Work::target);
    }
    return stored.map(state -> state.at(position.orElseThrow(), state.overlap()));
  }

  Optional<Poll.Target> pollTarget() {
    return binding.flatMap(
        bound ->
            followed().map(state -> new Poll.Target(bound.instance().name(), state.position())));
  }

  Work.Table table() {
    return new Work.Table(
        source(),
        destination().folder(),
        staging.folder(),
        delta,
        stored,
        configuration().tableProperties());
  }

  /** Takes a version of its Delta table, whoever wrote it. */
  void adopt(Optional<DeltaSnapshot> version, String pipeline) {
    Optional<TableState> state =
        version.map(
            table ->
                table
                    .state()
                    .map(json -> TableState.parse(json, destination()))
                    .orElseThrow(
                        () -> FlowErrors.foreign(this, "a Delta table of another program")));
    if (state.isPresent()) {
      if (!state.get().pipeline().equals(pipeline)) {
        throw FlowErrors.foreign(this, "a table of the pipeline " + state.get().pipeline());
      }
      if (!version.orElseThrow().schema().fields().equals(state.get().layout().fields())) {
        throw FlowErrors.altered(this);
      }
    }
    if (!state.map(TableState::commitId).equals(stored.map(TableState::commitId))) {
      position = state.map(TableState::position);
      // What was wrong with its old position says nothing about this one.
      broken = Optional.empty();
    }
    delta = version;
    stored = state;
  }

  TableReport report(Optional<Position> head) {
    TableReport.State state;
    if (failure.isPresent()) {
      state = TableReport.State.FAILED;
    } else if (needsSnapshot()) {
      state = TableReport.State.SNAPSHOTTING;
    } else if (!head.map(this::hasReached).orElse(true) || mayBeOfAnotherLog(head)) {
      state = TableReport.State.BEHIND;
    } else {
      state = isSettling() ? TableReport.State.SETTLING : TableReport.State.CURRENT;
    }
    return new TableReport(
        destination(),
        source(),
        state,
        rows,
        work().flatMap(Work::scan).map(Scan::rows).orElse(0L),
        description.map(TableDescription::estimatedRows).orElse(0L),
        position,
        delta.map(table -> OptionalLong.of(table.version())).orElse(OptionalLong.empty()),
        failure);
  }

  /**
   * While a snapshot is followed, polls check its position and not the table's. If it is dropped,
   * only the next poll finds the restore that a commit past the head points to.
   */
  private boolean mayBeOfAnotherLog(Optional<Position> head) {
    return polled.isEmpty()
        && waitingFor.isEmpty()
        && position
            .filter(at -> at.serverTime() != null && head.filter(at::isAfter).isPresent())
            .isPresent();
  }
}

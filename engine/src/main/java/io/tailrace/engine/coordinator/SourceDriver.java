package io.tailrace.engine.coordinator;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Notice;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.engine.event.ChangesCommitted;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Follows one source: its polls, the batches that they hand out, its cuts and its lag. */
final class SourceDriver {
  final CutTracker cuts;
  final Closure closure;
  final Poller poller;
  private final SourceId id;
  private final Setup setup;
  private final Roster roster;
  private final BatchPlanner batches;
  private final Consumer<Notice> notices;

  SourceDriver(
      SourceId id,
      Setup setup,
      Agenda agenda,
      Roster roster,
      Optional<PipelineState.Cut> saved,
      Consumer<Notice> notices) {
    this.id = id;
    this.setup = setup;
    this.roster = roster;
    this.notices = notices;
    this.cuts = new CutTracker(saved);
    this.closure = new Closure(id, setup);
    this.batches = new BatchPlanner(setup);
    this.poller = new Poller(id, setup, agenda, roster::databaseCount, this::onPoll);
  }

  /**
   * Takes the next step for its present tables.
   *
   * @return why it has done its part; empty while it has not
   */
  Optional<StopReason> advance(List<TableDriver> drivers) {
    List<Table> tables = TableDriver.tables(drivers);
    cuts.advance(tables, setup.clock().now());
    return closure.reason(tables, cuts, poller.isStale());
  }

  void pollIfDue(List<TableDriver> drivers, boolean saving) {
    if (poller.isDue(drivers, saving, closure.awaitedPoll())) {
      poller.poll(drivers, batches.rowLimit(), true);
    }
  }

  void see(ChangesCommitted commit) {
    batches.see(commit);
  }

  private void onPoll(Poller.Answer answer) {
    PollResult poll = answer.result();
    closure.see(poll, answer.askedAt());
    poll.notices().forEach(notices);
    poll.catalog().ifPresent(roster::see);
    poll.head().filter(unused -> !roster.isReplica(id.database())).ifPresent(cuts::seePrimary);
    poll.tables().ifPresent(signals -> planBatch(answer.questions(), signals, poll.head()));
  }

  private void planBatch(
      Map<TableDriver, PollTarget> questions,
      Map<Destination, TableSignal> signals,
      Optional<Position> head) {
    if (signals.values().stream().anyMatch(SourceDriver::showsRestore)) {
      cuts.abandon();
    }
    Instant now = setup.clock().now();
    List<TableDriver> own = roster.driversOf(id);
    Function<TableDriver, TableSignal> signal =
        driver -> Objects.requireNonNull(signals.get(driver.table().destination()));
    Map<TableDriver, Backlog> backlogs = new HashMap<>();
    questions
        .keySet()
        .forEach(
            driver ->
                BatchPlanner.backlog(driver.table(), signal.apply(driver))
                    .ifPresent(found -> backlogs.put(driver, found)));
    Stream<Position> following =
        TableDriver.tables(own).stream()
            .filter(table -> table.isFollowing(now))
            .flatMap(table -> table.planned().stream());
    boolean inStep = id.method().hasCommonPosition();
    Optional<Position> end =
        head.map(
            last ->
                inStep
                    ? BatchPlanner.end(
                        last, Stream.concat(following, cuts.reached()), backlogs.values())
                    : last);
    questions.forEach(
        (driver, question) -> {
          Optional<Position> barrier =
              cuts.barrier().filter(unused -> !driver.table().awaitsSnapshot(now));
          Optional<Position> through =
              Optional.ofNullable(backlogs.get(driver))
                  .flatMap(
                      backlog -> end.flatMap(at -> BatchPlanner.through(backlog, at, barrier)));
          driver.answer(question, new TableEvent.Polled(signal.apply(driver), head, through));
        });
    end.filter(unused -> inStep)
        .ifPresent(
            at ->
                cuts.planned(
                    new CutTracker.BatchEnd(
                        at, closure.lag(TableDriver.tables(own)).orElseThrow())));
  }

  private static boolean showsRestore(TableSignal signal) {
    return signal instanceof TableSignal.Failed failed
        && failed.cause() instanceof TailraceException known
        && known.code() == ErrorCode.DATABASE_RESTORED;
  }
}

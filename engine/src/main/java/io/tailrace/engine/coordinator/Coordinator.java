package io.tailrace.engine.coordinator;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.SchemaChangeReached;
import io.tailrace.core.event.Warning;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.core.time.Durations;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.event.ChangesCommitted;
import io.tailrace.engine.store.ClearTask;
import io.tailrace.engine.store.LoadStateTask;
import io.tailrace.engine.table.Action;
import io.tailrace.engine.table.Messages;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import io.tailrace.engine.table.TableReport;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs an update: it reacts to the ends of tasks and to timers, and never waits for any one table.
 */
public final class Coordinator {
  /** How long the tables get to stage their jobs when the update ends, and then the state. */
  private static final Duration STAGING_GRACE = Duration.ofSeconds(5);

  private static final Duration STATE_GRACE = Duration.ofSeconds(3);

  /**
   * How the tables stand when the update has ended.
   *
   * @param caughtUp whether those that have not failed hold all that it was bound to bring
   * @param heldBy what kept it from saving any of the work that it had; empty if it saved some
   * @param error the first failure while it saved its state
   */
  public record Ending(
      boolean caughtUp, Optional<String> heldBy, Optional<TailraceException> error) {}

  private final Setup setup;
  private final Agenda agenda;
  private final SharedReads sharedReads;
  private final Roster roster;
  private final Poller poller;
  private final BatchPlanner batches;
  private final CutTracker cuts;
  private final Vacuum vacuum;
  private final Lookout lookout;
  private final Bookkeeper books;
  private final Closure closure;
  private boolean schemaChanged;

  /**
   * Loads the pipeline's state. It throws if the scope names a table that is not in the pipeline.
   */
  public Coordinator(Setup setup, Scope scope, SourceCatalog catalog) {
    LoadStateTask.Loaded stored =
        setup.dispatcher().call(new LoadStateTask(setup.pipeline()), Lane.STORAGE);
    this.setup = setup;
    this.agenda = new Agenda(setup);
    this.sharedReads = new SharedReads(agenda);
    this.batches = new BatchPlanner(setup);
    this.cuts = new CutTracker(Optional.ofNullable(stored.state().cut()));
    this.vacuum = new Vacuum(setup, agenda);
    this.lookout = new Lookout(setup, agenda);
    this.books = new Bookkeeper(setup, agenda, stored.state(), cuts, vacuum);
    this.closure = new Closure(setup);
    this.poller = new Poller(setup, agenda, this::onPoll);
    this.roster =
        new Roster(
            setup,
            scope,
            catalog,
            stored,
            table ->
                new TableDriver(
                    table,
                    EnumSet.allOf(Action.Kind.class),
                    setup,
                    agenda,
                    sharedReads,
                    this::onNotice));
    roster
        .abandonedStaging()
        .forEach(
            folder ->
                agenda.submit(
                    new ClearTask(folder), Lane.STORAGE, Priority.LOW, this, outcome -> {}));
  }

  /** Runs until there is a reason to stop. After a schema change it can be called again. */
  public StopReason run() {
    Deadline deadline = setup.deadline();
    Optional<StopReason> closing = Optional.empty();
    while (!deadline.cancellation().isCancelled()
        && deadline.cap().filter(agenda::hasCome).isEmpty()) {
      retryTables();
      List<Table> tables = roster.tables();
      cuts.advance(tables, setup.clock().now());
      closing = closure.reason(tables, cuts, poller.isStale());
      books.saveIfDue(
          tables,
          !poller.isUnderWay() && tables.stream().noneMatch(Table::isBusy),
          closing.isEmpty());
      vacuum.startWhatIsDue(
          tables,
          table -> Stream.concat(cuts.versions(table), books.publishedVersion(table).stream()));
      if (closing.isEmpty()) {
        lookout.lookIfDue(roster.drivers());
      } else {
        lookout.cancel();
      }
      if (closing.isEmpty()
          && poller.isDue(roster.drivers(), books.isWriting(), closure.awaitedPoll())) {
        poller.poll(roster.drivers(), batches.rowLimit(), true);
      }
      sharedReads.submit(setup.moment().limits());
      showProgress(tables);
      if (schemaChanged) {
        schemaChanged = false;
        return StopReason.SCHEMA_CHANGE;
      }
      if (closing.isPresent() && agenda.isEmpty()) {
        return closing.get();
      }

      agenda.await(deadline.cancellation());
    }
    return deadline.cancelledByUser()
        ? StopReason.CANCELED
        : closing.orElse(StopReason.MAX_RUNTIME_CAP_HIT);
  }

  /** Cancels all work, and saves what the next update can go on from. */
  public Ending stop(StopReason reason) {
    boolean timeIsUp = setup.deadline().isSpent();
    setup.deadline().cancellation().cancel();
    Optional<Duration> silence = poller.silence();
    Optional<Table> held =
        roster.drivers().stream()
            .filter(
                driver ->
                    Stream.of(Action.Kind.values()).anyMatch(driver::isRunning)
                        && driver.table().job().isPresent())
            .map(TableDriver::table)
            .findFirst();
    poller.cancel();
    vacuum.cancel();
    lookout.cancel();
    List<RuntimeException> failures = new ArrayList<>();
    attempt(agenda::drain, failures);
    roster.drivers().forEach(driver -> driver.stop(timeIsUp));
    sharedReads.submit(setup.moment().limits());
    finish(
        STAGING_GRACE,
        () -> agenda.isEmpty() && roster.tables().stream().noneMatch(Table::litter),
        failures);
    List<Table> tables = roster.tables();
    cuts.advance(tables, setup.clock().now());
    if (!books.isWriting() && books.save(tables)) {
      finish(STATE_GRACE, () -> !books.isWriting(), failures);
    }
    tables.stream()
        .filter(Table::isActive)
        .flatMap(table -> Messages.staged(table).stream())
        .forEach(this::onNotice);
    silence.filter(unused -> timeIsUp).map(Coordinator::silent).ifPresent(this::onNotice);
    if (reason == StopReason.CAPTURE_STALLED) {
      onNotice(closure.stalled());
    }
    boolean nothingPending = silence.isEmpty() && closure.hasNothingPending(tables);
    return new Ending(
        nothingPending && closure.lagIsSmall(tables),
        nothingPending || tables.stream().anyMatch(table -> table.counts().saved())
            ? Optional.empty()
            : Optional.of(heldBy(held, tables)),
        failures.stream().findFirst().map(TailraceException::of));
  }

  public List<TableReport> reports() {
    return reports(roster.tables());
  }

  /** The commit time up to which every table is complete; empty while one has never been loaded. */
  public Optional<Instant> finalizedUntil() {
    return Bookkeeper.finalizedUntil(roster.tables());
  }

  private void onPoll(Poller.Answer answer) {
    PollResult poll = answer.result();
    closure.see(poll, answer.askedAt());
    poll.notices().forEach(this::onNotice);
    poll.catalog().ifPresent(roster::see);
    poll.head().filter(unused -> !roster.catalog().replica()).ifPresent(cuts::seePrimary);
    poll.tables().ifPresent(signals -> planBatch(answer.questions(), signals, poll.head()));
  }

  private void planBatch(
      Map<TableDriver, PollTarget> questions,
      Map<Destination, TableSignal> signals,
      Optional<Position> head) {
    if (signals.values().stream().anyMatch(Coordinator::showsRestore)) {
      cuts.abandon();
    }
    Instant now = setup.clock().now();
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
        roster.tables().stream()
            .filter(table -> table.isFollowing(now))
            .flatMap(table -> table.planned().stream());
    Optional<Position> end =
        head.map(
            last ->
                BatchPlanner.end(
                    last, Stream.concat(following, cuts.reached()), backlogs.values()));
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
    end.ifPresent(
        at ->
            cuts.planned(new CutTracker.BatchEnd(at, closure.lag(roster.tables()).orElseThrow())));
  }

  private void onNotice(Notice notice) {
    schemaChanged |= notice instanceof SchemaChangeReached;
    if (notice instanceof ChangesCommitted commit) {
      batches.see(commit);
    }
    setup.observer().onNotice(notice);
  }

  private void retryTables() {
    for (TableDriver driver : roster.drivers()) {
      if (driver.table().retryAt().filter(agenda::hasCome).isPresent()) {
        driver.on(new TableEvent.RetryDue());
      }
    }
  }

  private void showProgress(List<Table> tables) {
    closure
        .lag(tables)
        .ifPresent(
            lag -> {
              setup.observer().onProgress(reports(tables));
              setup.observer().onLag(lag);
            });
  }

  private List<TableReport> reports(List<Table> tables) {
    return tables.stream()
        .filter(table -> !table.settings().leftOut())
        .map(table -> table.report(closure.head()))
        .toList();
  }

  /**
   * Handles the ends of tasks until that holds, or for that long. A task that hangs is left behind.
   */
  private void finish(Duration grace, BooleanSupplier done, List<RuntimeException> failures) {
    Duration until = setup.clock().ticks().plus(grace);
    while (!done.getAsBoolean()
        && !agenda.hasCome(until)
        && !Thread.currentThread().isInterrupted()) {
      attempt(() -> agenda.await(new Cancellation()), failures);
    }
  }

  private static void attempt(Runnable part, List<RuntimeException> failures) {
    try {
      part.run();
    } catch (RuntimeException failure) {
      failures.add(failure);
    }
  }

  private static boolean showsRestore(TableSignal signal) {
    return signal instanceof TableSignal.Failed failed
        && failed.cause() instanceof TailraceException known
        && known.code() == ErrorCode.DATABASE_RESTORED;
  }

  private static String heldBy(Optional<Table> held, List<Table> tables) {
    return held.map(
            table ->
                (table.needsSnapshot() ? "the snapshot of " : "the changes of ")
                    + table.settings().selected().source())
        .or(
            () ->
                tables.stream()
                    .flatMap(table -> table.awaited().stream())
                    .findFirst()
                    .map(what -> "waiting for " + what))
        .orElse(
            tables.stream().anyMatch(Table::isOpening)
                ? "opening the tables"
                : "a query on the source's catalog or change tables");
  }

  private static Warning silent(Duration time) {
    return new Warning(
        null,
        "SOURCE_SILENT",
        "The source had not answered for %s when the time was up, so newer changes may be missing."
            .formatted(Durations.format(time.truncatedTo(ChronoUnit.SECONDS))));
  }
}

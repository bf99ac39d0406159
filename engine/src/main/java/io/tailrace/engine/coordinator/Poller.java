package io.tailrace.engine.coordinator;

import io.tailrace.core.log.Position;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.Origin;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.state.LoadedTable;
import io.tailrace.engine.state.TableState;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** Decides when the source is polled and what it is asked. One poll is under way at a time. */
final class Poller {
  /** A poll that has taken this long at the cap was not merely caught by it. */
  private static final Duration SILENCE = Duration.ofSeconds(5);

  /**
   * A poll that has come back.
   *
   * @param questions those whose table still asks the same; the other answers are stale
   * @param askedAt in ticks
   */
  record Answer(PollResult result, Map<TableDriver, PollTarget> questions, Duration askedAt) {}

  private final SourceId source;
  private final IntSupplier databases;
  private final Setup setup;
  private final Agenda agenda;
  private final Consumer<Answer> onAnswer;
  private OptionalLong underWay = OptionalLong.empty();
  private Optional<PollResult> last = Optional.empty();
  private Duration askedAt;
  private Duration answeredAt;
  private long opening;

  Poller(
      SourceId source,
      Setup setup,
      Agenda agenda,
      IntSupplier databases,
      Consumer<Answer> onAnswer) {
    this.source = source;
    this.databases = databases;
    this.setup = setup;
    this.agenda = agenda;
    this.onAnswer = onAnswer;
    this.askedAt = setup.clock().ticks();
    this.answeredAt = askedAt;
  }

  boolean isUnderWay() {
    return underWay.isPresent();
  }

  /** Whether the last poll changed the source, so that what it saw is out of date. */
  boolean isStale() {
    return last.filter(PollResult::altered).isPresent();
  }

  /** How long the source has not answered, if that is long. */
  Optional<Duration> silence() {
    return Optional.of(setup.clock().ticks().minus(askedAt))
        .filter(
            time -> underWay.stream().anyMatch(agenda::isRunning) && time.compareTo(SILENCE) > 0);
  }

  /**
   * Polls at the interval, and sooner for a table that cannot go on without an answer. Work that is
   * under way gets a moment to end first, so that tables share their polls and their batches.
   *
   * @param saving whether the last batch's cut is still being saved
   * @param alsoAt a tick at which a poll is due whatever the interval
   */
  boolean isDue(List<TableDriver> drivers, boolean saving, Optional<Duration> alsoAt) {
    if (isUnderWay()) {
      return false;
    }
    if (last.isEmpty()) {
      if (drivers.stream()
          .noneMatch(
              driver ->
                  driver.table().isOpening()
                      || driver.table().question(setup.clock().now()).isPresent())) {
        return false;
      }
      long stillOpening = drivers.stream().filter(driver -> driver.table().isOpening()).count();
      answeredAt = stillOpening == opening ? answeredAt : setup.clock().ticks();
      opening = stillOpening;
      return opening == 0 || agenda.hasCome(answeredAt.plus(setup.patience()));
    }
    List<Table> busy = drivers.stream().map(TableDriver::table).filter(Table::isBusy).toList();
    Duration patientUntil = answeredAt.plus(setup.patience());
    boolean eager = isStale() || drivers.stream().anyMatch(this::isEager);
    if (eager && ((busy.isEmpty() && !saving) || agenda.hasCome(patientUntil))) {
      return true;
    }
    boolean young =
        busy.stream()
            .flatMap(table -> table.phase().job().stream())
            .anyMatch(job -> job.startedAt().compareTo(answeredAt) >= 0);
    return (agenda.hasCome(askedAt.plus(interval())) || alsoAt.filter(agenda::hasCome).isPresent())
        && (!(young || saving) || agenda.hasCome(patientUntil));
  }

  /**
   * Starts a poll.
   *
   * @param mayAlter whether the source may change its own set-up for the tables
   */
  void poll(List<TableDriver> drivers, long rowLimit, boolean mayAlter) {
    Instant now = setup.clock().now();
    Map<TableDriver, PollTarget> asked = new LinkedHashMap<>();
    drivers.forEach(
        driver -> driver.table().question(now).ifPresent(question -> asked.put(driver, question)));
    List<Table> tables = TableDriver.tables(drivers);
    boolean quiet =
        !isStale() && asked.keySet().stream().allMatch(driver -> isAtRest(driver.table(), now));
    PollRequest request =
        new PollRequest(
            List.copyOf(asked.values()),
            rowLimit,
            quiet ? head() : Optional.empty(),
            mayAlter && tables.stream().noneMatch(Table::isOpening)
                ? Optional.of(origins(tables))
                : Optional.empty());
    askedAt = setup.clock().ticks();
    underWay =
        OptionalLong.of(
            agenda.submit(
                new PollTask(setup.sources().source(source), request),
                setup.pollLane(),
                Priority.HIGH,
                this,
                outcome -> ended(asked, outcome)));
  }

  void cancel() {
    underWay.ifPresent(agenda::cancel);
    underWay = OptionalLong.empty();
  }

  private void ended(Map<TableDriver, PollTarget> asked, Outcome outcome) {
    if (underWay.isEmpty()) {
      return;
    }
    underWay = OptionalLong.empty();
    answeredAt = setup.clock().ticks();
    Instant now = setup.clock().now();
    asked
        .entrySet()
        .removeIf(
            entry ->
                !entry.getKey().sourceId().equals(source)
                    || !entry.getKey().table().question(now).equals(Optional.of(entry.getValue())));
    if (outcome instanceof Outcome.Done done) {
      last = Optional.of((PollResult) done.result());
      onAnswer.accept(new Answer(last.get(), asked, askedAt));
    } else if (setup.sources().areMany()) {
      TableEvent.Polled failed =
          new TableEvent.Polled(
              new TableSignal.Failed(outcome.cause()), Optional.empty(), Optional.empty());
      asked.forEach((driver, question) -> driver.answer(question, failed));
    } else {
      throw outcome.cause();
    }
  }

  /** With more databases than connections each poll costs a login, so they come less often. */
  private Duration interval() {
    int turns = (databases.getAsInt() - 1) / setup.pipeline().connection().maxConnections() + 1;
    return setup.pipeline().engine().pollInterval().multipliedBy(turns);
  }

  private boolean isEager(TableDriver driver) {
    Instant now = setup.clock().now();
    Table table = driver.table();
    return !table.isBusy()
        && !isAtRest(table, now)
        && table.question(now).filter(question -> !driver.hasAnswerTo(question)).isPresent();
  }

  private boolean isAtRest(Table table, Instant now) {
    return table.isFollowing(now) && table.isChecked() && table.hasReached(head());
  }

  private Optional<Position> head() {
    return last.flatMap(PollResult::head);
  }

  private static List<Origin> origins(List<Table> tables) {
    return tables.stream()
        .flatMap(
            table ->
                Stream.concat(
                    table.loaded().map(LoadedTable::state).stream(),
                    table.job().map(Job::target).stream()))
        .map(TableState::origin)
        .toList();
  }
}

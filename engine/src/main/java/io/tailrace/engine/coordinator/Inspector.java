package io.tailrace.engine.coordinator;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.store.LoadStateTask;
import io.tailrace.engine.table.Action;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Finds out what an update would do now. It opens the tables and polls as an update does, but
 * performs none of the actions that follow, so it needs no lock and may run beside an update.
 */
public final class Inspector {
  /**
   * A table can need three looks: its staged job is dropped, it is found broken, and it is loaded.
   * One more gives a new snapshot a position from which its changes are tried.
   */
  private static final int MOST_LOOKS = 4;

  /**
   * The tables, each in the phase in which an update would have it, and what each source's poll
   * saw.
   */
  public record Result(List<Table> tables, Map<SourceId, CaptureWatch> captures) {}

  private final Setup setup;
  private final Agenda agenda;
  private final Roster roster;
  private final Map<SourceId, Poller> pollers = new HashMap<>();
  private final Map<SourceId, CaptureWatch> captures = new LinkedHashMap<>();

  private Inspector(Setup setup, List<String> tables, List<SourceCatalog> catalogs) {
    LoadStateTask.Loaded stored =
        setup.dispatcher().call(new LoadStateTask(setup.pipeline()), Lane.STORAGE);
    this.setup = setup;
    this.agenda = new Agenda(setup);
    SharedReads none = new SharedReads(agenda);
    this.roster =
        new Roster(
            setup,
            new Scope(tables, false, List.of()),
            catalogs,
            stored,
            table ->
                new TableDriver(
                    table,
                    EnumSet.of(Action.Kind.OPEN),
                    setup,
                    agenda,
                    none,
                    (source, notice) -> setup.observer().onNotice(notice)));
  }

  /**
   * Inspects the source tables of these names, or all if there are none.
   *
   * @param toCompare whether a table that another program has changed goes on as if it had not
   * @throws TailraceException for what would fail an update as a whole
   */
  public static Result inspect(
      Setup setup, List<String> tables, List<SourceCatalog> catalogs, boolean toCompare) {
    Inspector inspector = new Inspector(setup, tables, catalogs);
    inspector.finishTasks();
    for (TableDriver driver : inspector.roster.drivers()) {
      Table table = driver.table();
      if (toCompare && table.isModified() && table.job().isEmpty() && !table.settings().leftOut()) {
        driver.on(new TableEvent.Excused());
      }
    }
    for (int look = 0; look < MOST_LOOKS; look++) {
      inspector.roster.bySource().forEach(inspector::pollIfNew);
      inspector.finishTasks();
    }
    return new Result(
        inspector.roster.tables().stream().filter(table -> !table.settings().leftOut()).toList(),
        inspector.captures);
  }

  private void pollIfNew(SourceId source, List<TableDriver> drivers) {
    Instant now = setup.clock().now();
    boolean first = !pollers.containsKey(source) && !setup.sources().areMany();
    if (first
        || drivers.stream()
            .anyMatch(
                driver ->
                    driver
                        .table()
                        .question(now)
                        .filter(question -> !driver.hasAnswerTo(question))
                        .isPresent())) {
      pollers
          .computeIfAbsent(
              source,
              id ->
                  new Poller(
                      id, setup, agenda, roster::databaseCount, answer -> onPoll(id, answer)))
          .poll(drivers, setup.pipeline().engine().maxRowsPerBatch(), false);
    }
  }

  private void finishTasks() {
    while (!agenda.isEmpty()) {
      setup.deadline().cancellation().check();
      agenda.await(setup.deadline().cancellation());
    }
  }

  private void onPoll(SourceId source, Poller.Answer answer) {
    PollResult poll = answer.result();
    captures.put(source, CaptureWatch.first(poll.head(), poll.now()).of(poll.job()));
    poll.notices().forEach(setup.observer()::onNotice);
    poll.catalog().ifPresent(roster::see);
    poll.tables()
        .ifPresent(
            signals ->
                answer
                    .questions()
                    .forEach(
                        (driver, question) -> {
                          TableSignal signal =
                              Objects.requireNonNull(signals.get(driver.table().destination()));
                          driver.answer(
                              question,
                              new TableEvent.Polled(signal, poll.head(), Optional.empty()));
                        }));
  }
}

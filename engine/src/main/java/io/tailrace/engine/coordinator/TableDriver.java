package io.tailrace.engine.coordinator;

import io.tailrace.core.event.Notice;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.Source;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.table.Action;
import io.tailrace.engine.table.Actions;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import io.tailrace.engine.table.TableMachine;
import io.tailrace.engine.table.TableSettings;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;

/** Holds one table's state, gives it its events, and keeps its tasks in step with its actions. */
final class TableDriver {
  /** A task of this table, or its part of a shared one. */
  final class Ticket {
    final Action<?> action;
    private OptionalLong id = OptionalLong.empty();
    private Runnable onUnwanted = () -> {};

    final Source source = setup.sources().source(sourceId);

    private Ticket(Action<?> action) {
      this.action = action;
    }

    boolean isWanted() {
      return equals(tickets.get(action.key()));
    }

    void submitAlone() {
      long own =
          agenda.submit(
              action.task(), action.lane(), action.priority(), TableDriver.this, source, this::end);
      submitted(own, () -> agenda.cancel(own));
    }

    void submitted(long task, Runnable cancel) {
      id = OptionalLong.of(task);
      onUnwanted = cancel;
    }

    /** A result that is no longer wanted is stale, and is dropped. */
    void end(Outcome outcome) {
      unfinished--;
      if (tickets.remove(action.key(), this)) {
        on(action.eventOf(outcome));
      } else {
        sync();
      }
    }
  }

  private final Setup setup;
  private final Agenda agenda;
  private final SharedReads sharedReads;
  private final BiConsumer<SourceId, Notice> notices;
  private final Map<Object, Ticket> tickets = new LinkedHashMap<>();
  private Set<Action.Kind> performed;
  private Table table;
  private SourceId sourceId;

  /** Its tasks that have not ended, wanted or not. */
  private int unfinished;

  /** The question that the last poll answered, while the table has done nothing else since. */
  private Optional<PollTarget> answered = Optional.empty();

  TableDriver(
      TableSettings settings,
      Set<Action.Kind> performed,
      Setup setup,
      Agenda agenda,
      SharedReads sharedReads,
      BiConsumer<SourceId, Notice> notices) {
    this.table = Table.opening(settings);
    this.sourceId = table.sourceId(setup.clock().now());
    this.performed = performed;
    this.setup = setup;
    this.agenda = agenda;
    this.sharedReads = sharedReads;
    this.notices = notices;
    sync();
  }

  static List<Table> tables(List<TableDriver> drivers) {
    return drivers.stream().map(TableDriver::table).toList();
  }

  Table table() {
    return table;
  }

  /** The source that its next question goes to. */
  SourceId sourceId() {
    return sourceId;
  }

  /** It throws a failure after which no table can go on. */
  void on(TableEvent event) {
    if (event instanceof TableEvent.TaskFailed failed && setup.endsUpdate(failed.cause())) {
      throw failed.cause();
    }
    TableMachine.Transition transition = TableMachine.on(table, event, setup.moment());
    table = transition.next();
    sourceId = table.sourceId(setup.clock().now());
    answered =
        answered
            .filter(unused -> !table.isBusy() || table.needsSnapshot())
            .filter(unused -> !table.isOpening());
    transition.notices().forEach(notice -> notices.accept(sourceId, notice));
    sync();
  }

  void answer(PollTarget question, TableEvent.Polled answer) {
    answered = Optional.of(question);
    on(answer);
  }

  /** Whether asking again at once could bring nothing new. */
  boolean hasAnswerTo(PollTarget question) {
    return answered.equals(Optional.of(question));
  }

  boolean isRunning(Action.Kind kind) {
    return tickets.values().stream()
        .anyMatch(
            ticket ->
                ticket.action.kind() == kind && ticket.id.stream().anyMatch(agenda::isRunning));
  }

  /** From now on it only saves what it has. */
  void stop(boolean timeIsUp) {
    performed = EnumSet.of(Action.Kind.COMMIT, Action.Kind.STAGE, Action.Kind.CLEAR);
    on(new TableEvent.Stopping(timeIsUp && isRunning(Action.Kind.READ)));
  }

  private void sync() {
    Map<Object, Action<?>> wanted = new LinkedHashMap<>();
    for (Action<?> action : Actions.of(table, setup.moment().limits())) {
      if (performed.contains(action.kind())) {
        wanted.put(action.key(), action);
      }
    }
    for (Ticket ticket : List.copyOf(tickets.values())) {
      if (!wanted.containsKey(ticket.action.key())) {
        tickets.remove(ticket.action.key());
        ticket.onUnwanted.run();
      }
    }
    for (Action<?> action : wanted.values()) {
      if (!tickets.containsKey(action.key())
          && (action.kind() != Action.Kind.CLEAR || unfinished == 0)) {
        Ticket ticket = new Ticket(action);
        tickets.put(action.key(), ticket);
        unfinished++;
        if (!sharedReads.takes(ticket)) {
          ticket.submitAlone();
        }
      }
    }
  }
}

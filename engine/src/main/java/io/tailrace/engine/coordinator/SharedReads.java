package io.tailrace.engine.coordinator;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.PerKey;
import io.tailrace.engine.coordinator.TableDriver.Ticket;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.job.ReadProgress;
import io.tailrace.engine.job.TaskLimits;
import io.tailrace.engine.task.ReadChangesTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Gathers the small reads of each source's tables, so that they share round trips. */
final class SharedReads {
  private final Agenda agenda;
  private final List<Ticket> gathered = new ArrayList<>();

  SharedReads(Agenda agenda) {
    this.agenda = agenda;
  }

  /** Whether the ticket is a small read, which then waits for {@link #submit}. */
  boolean takes(Ticket ticket) {
    return ticket.action.lane() == Lane.SMALL_READ
        && ticket.action.task() instanceof ReadChangesTask
        && gathered.add(ticket);
  }

  void submit(TaskLimits limits) {
    List<Ticket> tickets = List.copyOf(gathered);
    gathered.clear();
    long inlineBytes = limits.inlineBytesEach(tickets.size());
    tickets.stream()
        .collect(
            Collectors.groupingBy(ticket -> ticket.source, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(ofOneSource -> share(ofOneSource, inlineBytes));
  }

  private void share(List<Ticket> tickets, long inlineBytes) {
    List<Ticket> group = new ArrayList<>();
    long rows = 0;
    for (Ticket ticket : tickets) {
      if (!ticket.isWanted()) {
        ticket.end(new Outcome.Cancelled());
        continue;
      }
      if (rows + part(ticket).expectedRows() >= ReadProgress.SHARED_ROWS) {
        submit(List.copyOf(group), inlineBytes);
        group.clear();
        rows = 0;
      }
      group.add(ticket);
      rows += part(ticket).expectedRows();
    }
    if (!group.isEmpty()) {
      submit(group, inlineBytes);
    }
  }

  private void submit(List<Ticket> group, long inlineBytes) {
    ReadChangesTask task =
        new ReadChangesTask(group.stream().map(SharedReads::part).toList(), inlineBytes);
    long id =
        agenda.submit(
            task,
            Lane.SMALL_READ,
            Priority.HIGH,
            task,
            group.get(0).source,
            outcome -> ended(group, outcome));
    for (Ticket ticket : group) {
      ticket.submitted(
          id,
          () -> {
            if (group.stream().noneMatch(Ticket::isWanted)) {
              agenda.cancel(id);
            }
          });
    }
  }

  private static void ended(List<Ticket> group, Outcome outcome) {
    for (int index = 0; index < group.size(); index++) {
      Ticket ticket = group.get(index);
      if (outcome instanceof Outcome.Done done) {
        ticket.end(own((PerKey<?, ?>) done.result(), index, done.took()));
      } else if (group.size() > 1
          && ticket.isWanted()
          && !TailraceException.concernsAllTables(outcome.cause())) {
        // Nothing tells whose fault it was, and alone only that table will meet it again.
        ticket.submitAlone();
      } else {
        ticket.end(outcome);
      }
    }
  }

  /** The outcome that one part would have had as a task of its own. */
  private static Outcome own(PerKey<?, ?> answers, int index, Duration took) {
    Object read = answers.values().get(index);
    return read == null
        ? new Outcome.Failed(Objects.requireNonNull(answers.failures().get(index)))
        : new Outcome.Done(new PerKey<>(Map.of(0, read), Map.of()), took);
  }

  private static ReadChangesTask.Part part(Ticket ticket) {
    return ((ReadChangesTask) ticket.action.task()).parts().get(0);
  }
}

package io.tailrace.engine.coordinator;

import io.tailrace.core.spi.Sources;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.dispatch.Task;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** In a continuous update, looks for new databases and for the tables that no poll reports. */
final class Scout {
  private static final Duration INTERVAL = Duration.ofMinutes(1);

  private final Setup setup;
  private final Agenda agenda;
  private final Roster roster;
  private final Set<Long> underWay = new HashSet<>();
  private Duration lookedAt;

  Scout(Setup setup, Agenda agenda, Roster roster) {
    this.setup = setup;
    this.agenda = agenda;
    this.roster = roster;
    this.lookedAt = setup.clock().ticks();
  }

  void lookIfDue() {
    if (setup.deadline().isContinuous()
        && underWay.isEmpty()
        && roster.mayChangeUnseen()
        && agenda.hasCome(lookedAt.plus(INTERVAL))) {
      Sources sources = setup.sources();
      start(
          context -> sources.databases(context.cancellation()),
          names -> {
            roster.keepOnly(names);
            names.forEach(
                name ->
                    start(
                        context -> sources.discover(name, context.cancellation()),
                        found -> roster.rediscover(found.catalog())));
          });
    }
  }

  void cancel() {
    underWay.forEach(agenda::cancel);
    underWay.clear();
  }

  /** A failure is left to the next look, since the polls tell of a source that is down. */
  @SuppressWarnings("unchecked") // The outcome is that of this task.
  private <R> void start(Task<R> task, Consumer<R> onDone) {
    long[] id = new long[1];
    id[0] =
        agenda.submit(
            task,
            Lane.SMALL_READ,
            Priority.NORMAL,
            this,
            outcome -> {
              lookedAt = setup.clock().ticks();
              if (underWay.remove(id[0]) && outcome instanceof Outcome.Done done) {
                onDone.accept((R) done.result());
              }
            });
    underWay.add(id[0]);
  }
}

package io.tailrace.engine.coordinator;

import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.state.LoadedTable;
import io.tailrace.engine.store.NewerVersionsTask;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import io.tailrace.engine.table.TableMachine;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Has an idle table opened again when another program commits to it. A busy one finds out itself.
 */
final class Lookout {
  private static final Duration LEAST_INTERVAL = Duration.ofSeconds(5);

  /** A look at one table takes two requests to the storage. */
  private static final Duration INTERVAL_PER_TABLE = Duration.ofMillis(200);

  private final Setup setup;
  private final Agenda agenda;
  private OptionalLong underWay = OptionalLong.empty();
  private Duration lookedAt;

  Lookout(Setup setup, Agenda agenda) {
    this.setup = setup;
    this.agenda = agenda;
    this.lookedAt = setup.clock().ticks();
  }

  /** It sets no timer, since each poll wakes the coordinator. */
  void lookIfDue(List<TableDriver> drivers) {
    Duration interval =
        Collections.max(List.of(LEAST_INTERVAL, INTERVAL_PER_TABLE.multipliedBy(drivers.size())));
    if (underWay.isPresent() || setup.clock().ticks().compareTo(lookedAt.plus(interval)) < 0) {
      return;
    }
    Map<TableSnapshot, TableDriver> idle = new LinkedHashMap<>();
    drivers.forEach(driver -> idleAt(driver).ifPresent(version -> idle.put(version, driver)));
    if (idle.isEmpty()) {
      return;
    }
    underWay =
        OptionalLong.of(
            agenda.submit(
                new NewerVersionsTask(List.copyOf(idle.keySet())),
                Lane.STORAGE,
                Priority.LOW,
                this,
                outcome -> ended(idle, outcome)));
  }

  void cancel() {
    underWay.ifPresent(agenda::cancel);
    underWay = OptionalLong.empty();
  }

  /** A failure of the storage is left to the next look. */
  private void ended(Map<TableSnapshot, TableDriver> idle, Outcome outcome) {
    boolean wanted = underWay.isPresent();
    underWay = OptionalLong.empty();
    lookedAt = setup.clock().ticks();
    if (wanted
        && outcome instanceof Outcome.Done done
        && done.result() instanceof List<?> outdated) {
      idle.forEach(
          (version, driver) -> {
            if (outdated.contains(version) && idleAt(driver).equals(Optional.of(version))) {
              driver.on(new TableEvent.Overtaken());
            }
          });
    }
  }

  private static Optional<TableSnapshot> idleAt(TableDriver driver) {
    Table table = driver.table();
    return table
        .loaded()
        .filter(unused -> table.phase() instanceof TableMachine.Phase.Idle)
        .map(LoadedTable::snapshot);
  }
}

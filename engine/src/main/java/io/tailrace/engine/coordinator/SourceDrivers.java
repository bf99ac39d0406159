package io.tailrace.engine.coordinator;

import io.tailrace.core.closure.Lag;
import io.tailrace.core.closure.StopReason;
import io.tailrace.core.event.Warning;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.SourceId;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableReport;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** The sources of an update, each with the tables that read from it now. */
final class SourceDrivers {
  private final Roster roster;
  private final Function<SourceId, SourceDriver> create;
  private final Map<SourceId, SourceDriver> drivers = new LinkedHashMap<>();

  /** As of the last {@link #advance}. */
  private final Map<SourceId, Optional<StopReason>> reasons = new LinkedHashMap<>();

  private Map<SourceId, List<TableDriver>> tables = Map.of();

  SourceDrivers(Roster roster, Function<SourceId, SourceDriver> create) {
    this.roster = roster;
    this.create = create;
  }

  SourceDriver of(SourceId id) {
    return drivers.computeIfAbsent(id, create);
  }

  /**
   * Moves each source's cuts on, and tells why the update should end once all have done their part.
   */
  Optional<StopReason> advance() {
    tables = roster.bySource();
    reasons.clear();
    tables.forEach((id, own) -> reasons.put(id, of(id).advance(own)));
    if (reasons.containsValue(Optional.empty())) {
      return Optional.empty();
    }
    return Optional.of(
        Stream.of(StopReason.CAPTURE_STALLED, StopReason.LAG_CONVERGED)
            .filter(reason -> reasons.containsValue(Optional.of(reason)))
            .findFirst()
            .orElse(StopReason.FAILED));
  }

  void pollIfDue(boolean saving) {
    tables.forEach(
        (id, own) -> {
          if (Objects.requireNonNull(reasons.get(id)).isEmpty()) {
            of(id).pollIfDue(own, saving);
          }
        });
  }

  boolean isPolling() {
    return drivers.values().stream().anyMatch(source -> source.poller.isUnderWay());
  }

  Optional<Duration> silence() {
    return drivers.values().stream()
        .flatMap(source -> source.poller.silence().stream())
        .max(Comparator.naturalOrder());
  }

  void cancel() {
    drivers.values().forEach(source -> source.poller.cancel());
  }

  /** The last completed cut of each source that has tables. */
  Map<SourceId, PipelineState.Cut> cuts() {
    Map<SourceId, PipelineState.Cut> cuts = new LinkedHashMap<>();
    tables.keySet().forEach(id -> of(id).cuts.completed().ifPresent(cut -> cuts.put(id, cut)));
    return cuts;
  }

  int tableCount(SourceId id) {
    return tables.getOrDefault(id, List.of()).size();
  }

  Stream<Long> versionsInCuts(Destination table) {
    return drivers.values().stream().flatMap(source -> source.cuts.versions(table));
  }

  /** Whether that holds for each source that has a table left to update. */
  boolean all(BiPredicate<Closure, List<Table>> test) {
    return tables.entrySet().stream()
        .allMatch(
            source -> {
              List<Table> own = TableDriver.tables(source.getValue());
              return own.stream().noneMatch(Table::isActive)
                  || test.test(of(source.getKey()).closure, own);
            });
  }

  List<Warning> stalls() {
    return drivers.keySet().stream()
        .filter(id -> of(id).closure.hasStalled())
        .map(id -> of(id).closure.stalled())
        .toList();
  }

  /** The worst of the sources'; empty before the first poll. */
  Optional<Lag> lag() {
    return tables.entrySet().stream()
        .flatMap(
            source ->
                of(source.getKey()).closure.lag(TableDriver.tables(source.getValue())).stream())
        .reduce(Lag::worse);
  }

  List<TableReport> reports() {
    return roster.drivers().stream()
        .filter(driver -> !driver.table().settings().leftOut())
        .map(driver -> driver.table().report(of(driver.sourceId()).closure.head()))
        .toList();
  }
}

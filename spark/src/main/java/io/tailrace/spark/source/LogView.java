package io.tailrace.spark.source;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.schema.Ddl;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.cdc.TableInstances;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * One poll of a table's instances from a position.
 *
 * @param tables for each instance that holds anything after the position
 */
record LogView(
    Lsn position,
    Optional<Position> head,
    TableInstances instances,
    Map<CaptureInstance, Poll.Table> tables) {
  Poll.Table of(CaptureInstance instance) {
    return Objects.requireNonNull(tables.get(instance), instance.name());
  }

  /** The end of the last whole commit within the row limit, if that is short of the head. */
  Optional<Position> rowLimit() {
    return tables.values().stream()
        .flatMap(table -> table.backlog().limit().stream())
        .reduce(Position::earlier);
  }

  /** The statements in a batch. One that both instances record counts once. */
  List<Ddl> ddl(LsnRange batch) {
    Map<List<Object>, Ddl> distinct = new LinkedHashMap<>();
    tables.values().stream()
        .flatMap(table -> table.ddl().stream())
        .filter(ddl -> ddl.lsn().isAfter(batch.after()) && !ddl.lsn().isAfter(batch.through()))
        .sorted(Comparator.comparing(Ddl::lsn))
        .forEach(ddl -> distinct.putIfAbsent(List.of(ddl.lsn(), ddl.command()), ddl));
    return List.copyOf(distinct.values());
  }

  /** The instance that holds what comes right after the position. */
  CaptureInstance current() {
    return instances.holding(position);
  }
}

package io.tailrace.sqlserver.cdc;

import io.tailrace.core.log.Lsn;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Ddl;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** A place in the log at which a table's schema changes. */
record Boundary(Lsn lsn, String change) {
  /** The first DDL or start of a newer instance that is captured and lies after the position. */
  static Optional<Boundary> next(ActiveInstance active, List<Ddl> history, Lsn position, Lsn head) {
    TreeMap<Lsn, String> changes = new TreeMap<>();
    history.forEach(ddl -> changes.put(ddl.lsn(), ddl.command().strip()));
    active
        .successor()
        .filter(newer -> newer.startLsn() != null)
        .ifPresent(newer -> changes.put(newer.startLsn(), switchTo(newer)));
    return Optional.ofNullable(changes.higherEntry(position))
        .filter(next -> !next.getKey().isAfter(head))
        .map(next -> new Boundary(next.getKey(), next.getValue()));
  }

  static String switchTo(CaptureInstance instance) {
    return "capture instance " + instance.name();
  }
}

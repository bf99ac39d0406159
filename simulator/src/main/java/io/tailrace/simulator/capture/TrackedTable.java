package io.tailrace.simulator.capture;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Scan;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableWriter;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What capture forbids in DDL on a table, and what it must hear of. */
public final class TrackedTable {
  private final Caller caller;
  private final Table table;
  private final Agent agent;

  TrackedTable(Caller caller, Table table, Agent agent) {
    this.caller = caller;
    this.table = table;
    this.agent = agent;
  }

  public void checkTruncate() {
    if (isTracked()) {
      throw new SqlError(
          4711,
          "Cannot truncate table '%s' because it is published for replication or enabled for Change Data Capture."
              .formatted(table.qualifiedName()));
    }
  }

  public void checkRename(Column column) {
    if (table.capturedColumnIds().contains(column.id())) {
      throw new SqlError(
          4928,
          "Cannot alter column '%s' because it is 'enabled for Replication or Change Data Capture'."
              .formatted(column.name()));
    }
  }

  public void checkDrop(Index index) {
    if (instances().anyMatch(instance -> caller.sameName(instance.indexName(), index.name()))) {
      throw new SqlError(
          22979,
          "The unique index '%s' on source table '%s' is used by Change Data Capture and cannot be dropped."
              .formatted(index.name(), table.qualifiedName()));
    }
  }

  public void checkAlter(Column column) {
    if (instances()
        .anyMatch(instance -> Metadata.of(caller).keyColumnIds(instance).contains(column.id()))) {
      throw new SqlError(
          22983,
          "Column '%s' is part of the key that Change Data Capture uses for table '%s' and cannot be altered."
              .formatted(column.name(), table.qualifiedName()));
    }
  }

  /** Puts an ALTER TABLE in the log, with the column whose type it changed. */
  public void altered(String command, @Nullable Column retyped) {
    if (isTracked()) {
      requireDdlRole();
      caller
          .work()
          .transaction()
          .log(table.database(), new Notes.Altered(table.objectId(), command, retyped));
      if (retyped != null
          && table.capturedColumnIds().contains(retyped.id())
          && caller.server().options().has(Variation.TYPE_CHANGE_CAPTURED)) {
        logRewritten(retyped);
      }
    }
  }

  /** Hears of an ALTER TABLE that touches no column. */
  public void constraintsAltered(String command) {
    if (caller.server().options().has(Variation.CONSTRAINTS_IN_DDL_HISTORY)) {
      altered(command, null);
    } else if (isTracked()) {
      requireDdlRole();
    }
  }

  /** Hears of a switch into or out of the table. */
  public void switched(String command) {
    if (caller.server().options().has(Variation.SWITCH_IN_DDL_HISTORY)) {
      altered(command, null);
    }
  }

  private void logRewritten(Column retyped) {
    Transaction transaction = caller.work().transaction();
    int position = table.definition().position(retyped.id());
    Scan scan = transaction.read(table, Set.of(Hint.NOLOCK)).scan();
    TableWriter writer = transaction.write(table, Set.of());
    for (Row row = scan.next(); row != null; row = scan.next()) {
      if (row.values()[position] != null) {
        writer.logRewritten(row);
      }
    }
  }

  /** Remembers the rows that have just got new columns without being written. */
  public void columnsAdded(List<Column> added) {
    Set<Integer> ids =
        added.stream()
            .filter(
                column ->
                    !column.nullable()
                        && column.defaultValue() != null
                        && column.type().length() != SqlType.MAX)
            .map(Column::id)
            .collect(Collectors.toSet());
    if (!ids.isEmpty() && caller.catalog().cdcEnabled() && table.kind() == Table.Kind.PERMANENT) {
      UnwrittenDefaults unwritten = agent.jobs(caller.catalog()).reader().unwrittenDefaults();
      Scan scan = caller.work().transaction().read(table, Set.of(Hint.NOLOCK)).scan();
      for (Row row = scan.next(); row != null; row = scan.next()) {
        unwritten.add(row.values(), ids);
      }
    }
  }

  /** Removes the instances of a table that is about to be dropped. */
  public void dropping() {
    if (isTracked()) {
      requireDdlRole();
      new Enabling(agent).disable(caller, table, instance -> true);
    }
  }

  private void requireDdlRole() {
    if (!caller.rights().isOwner() && !caller.rights().isMember("db_ddladmin")) {
      throw new SqlError(
          22914,
          "Only members of the sysadmin fixed server role or db_owner or db_ddladmin fixed database"
              + " roles can perform this operation when Change Data Capture is enabled for a database.");
    }
  }

  private boolean isTracked() {
    return !table.capturedColumnIds().isEmpty();
  }

  private Stream<Instance> instances() {
    return isTracked() ? Metadata.of(caller).instancesOf(table).stream() : Stream.empty();
  }
}

package io.tailrace.sqlserver;

import io.tailrace.core.model.Replication;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.sqlserver.schema.ColumnChoice;
import io.tailrace.sqlserver.schema.ComputedColumn;
import io.tailrace.sqlserver.schema.Concealment;
import io.tailrace.sqlserver.schema.Conditions;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.List;
import java.util.Optional;

/** Tells the engine how a described table is read. */
public final class SourceTables {
  private SourceTables() {}

  /** It throws for a condition that does not fit the table. */
  public static SourceTable of(
      ColumnChoice choice, ServerInfo server, Optional<RowAccess.Direct> direct) {
    TableDescription table = choice.table();
    Replication replication = choice.configuration().replication();
    List<SourceColumn> key = choice.splitKey();
    Concealment hidden = table.concealment();
    SourceTable.Splitting splitting =
        !SnapshotReader.canSplitBy(key)
            ? SourceTable.Splitting.NONE
            : choice.splitsByRange() ? SourceTable.Splitting.RANGE : SourceTable.Splitting.LOOKUPS;
    long trustedRows =
        hidden.policy().isPresent()
            ? Long.MAX_VALUE
            : hidden.seesPolicies() ? 0 : table.estimatedRows();
    RowAccess access =
        new RowAccess(
            ComputedColumn.expressions(table),
            replication.rowFilter().map(filter -> Conditions.checked(filter, choice, "row_filter")),
            replication
                .deletionCondition()
                .filter(unused -> direct.isPresent())
                .map(condition -> Conditions.checked(condition, choice, "deletion_condition")),
            direct);
    return new SourceTable(
        table.name(),
        key,
        splitting,
        server.snapshotIsolation(),
        table.estimatedRows(),
        trustedRows,
        access);
  }
}

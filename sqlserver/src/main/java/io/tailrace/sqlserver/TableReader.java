package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.core.spi.SourceReader;
import java.time.ZoneId;
import java.util.List;

/**
 * The reads that are the same for every method. It remembers nothing, so any process can make one.
 */
public abstract class TableReader implements SourceReader {
  private final SqlServer database;
  private final ReplicationMethod method;

  protected TableReader(SqlServer database, ReplicationMethod method) {
    this.database = database;
    this.method = method;
  }

  public final SqlServer database() {
    return database;
  }

  public final ReplicationMethod method() {
    return method;
  }

  /** The zone in which it reads the source's times. */
  public final ZoneId zone() {
    return database.zone();
  }

  @Override
  public final List<List<String>> splitSnapshot(
      SnapshotSource table,
      SnapshotSplit region,
      long rowsEach,
      int count,
      Cancellation cancellation) {
    return database.snapshots(cancellation).bounds(table, region, rowsEach, count);
  }

  @Override
  public final boolean hasDuplicates(
      SnapshotSource table, List<String> columns, Cancellation cancellation) {
    return database.snapshots(cancellation).hasDuplicates(table, columns);
  }

  @Override
  public final void requireAllRows(SnapshotSource table, Cancellation cancellation) {
    StoredColumn any =
        table.columns().stream().filter(StoredColumn::isLive).findFirst().orElseThrow();
    database
        .rowSecurity(cancellation)
        .requireAllRows(table.table(), table.objectId(), any.sourceName());
  }
}

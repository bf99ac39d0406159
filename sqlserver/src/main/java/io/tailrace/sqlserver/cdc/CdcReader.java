package io.tailrace.sqlserver.cdc;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Tile;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.Origin;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.sqlserver.SqlServer;
import java.time.ZoneId;
import java.util.List;

/** The reads of a database with CDC. It remembers nothing, so any process can make one. */
public sealed class CdcReader implements SourceReader permits CdcSource {
  private final SqlServer database;

  public CdcReader(SqlServer database) {
    this.database = database;
  }

  @Override
  public ZoneId zone() {
    return database.zone();
  }

  @Override
  public List<Tile> tileChanges(
      Origin origin, LsnRange range, int count, Cancellation cancellation) {
    return database.changes(cancellation).tiles(origin.feed(), range, count);
  }

  @Override
  public PerKey<Integer, ChangeRead.Result> readChanges(
      List<ChangeRead> reads, List<? extends RowSink> sinks, Cancellation cancellation) {
    return database.changes(cancellation).readEach(reads, sinks);
  }

  @Override
  public List<List<String>> splitSnapshot(
      SnapshotSource table,
      SnapshotSplit region,
      long rowsEach,
      int count,
      Cancellation cancellation) {
    return database.snapshots(cancellation).bounds(table, region, rowsEach, count);
  }

  @Override
  public SnapshotRead readSnapshot(
      SnapshotSource table, SnapshotSplit split, RowSink sink, Cancellation cancellation) {
    return database.snapshots(cancellation).read(table, split, sink);
  }

  @Override
  public SnapshotRead readKeyless(
      SnapshotSource table, boolean allowTableLock, RowSink sink, Cancellation cancellation) {
    return database.snapshots(cancellation).readWhole(table, allowTableLock, sink);
  }

  @Override
  public boolean hasDuplicates(
      SnapshotSource table, List<String> columns, Cancellation cancellation) {
    return database.snapshots(cancellation).hasDuplicates(table, columns);
  }

  @Override
  public void requireAllRows(SnapshotSource table, Cancellation cancellation) {
    StoredColumn any =
        table.columns().stream().filter(StoredColumn::isLive).findFirst().orElseThrow();
    database
        .rowSecurity(cancellation)
        .requireAllRows(table.table(), table.objectId(), any.sourceName());
  }
}

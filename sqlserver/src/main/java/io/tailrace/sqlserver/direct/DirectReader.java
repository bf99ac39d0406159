package io.tailrace.sqlserver.direct;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.ChangeSplit;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.TableReader;
import java.time.Instant;
import java.util.List;

/** The reads of present rows. It remembers nothing, so any process can make one. */
public class DirectReader extends TableReader {
  public DirectReader(SqlServer database, ReplicationMethod method) {
    super(database, method);
  }

  @Override
  public final List<ChangeSplit> splitChanges(
      ChangeRead read, int parts, long floorRows, Cancellation cancellation) {
    return method() == ReplicationMethod.CHANGE_TRACKING
        ? database().trackedChanges(cancellation).split(read, parts, floorRows)
        : database().cursorRows(cancellation).split(read, parts, floorRows);
  }

  @Override
  public final PerKey<Integer, ChangeRead.Result> readChanges(
      List<ChangeRead> reads, List<? extends RowSink> sinks, Cancellation cancellation) {
    return method() == ReplicationMethod.CHANGE_TRACKING
        ? database().trackedChanges(cancellation).readEach(reads, sinks)
        : database().cursorRows(cancellation).readEach(reads, sinks);
  }

  /** No later change has to be told from these rows by its time. */
  @Override
  public final SnapshotRead readSnapshot(
      SnapshotSource table, SnapshotSplit split, RowSink sink, Cancellation cancellation) {
    return new SnapshotRead(
        database().snapshots(cancellation).read(table, split, sink).rows(), Instant.EPOCH, null);
  }

  @Override
  public final SnapshotRead readKeyless(
      SnapshotSource table, boolean allowTableLock, RowSink sink, Cancellation cancellation) {
    return readSnapshot(table, SnapshotSplit.WHOLE, sink, cancellation);
  }
}

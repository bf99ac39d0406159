package io.tailrace.core.spi;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.StoredColumn;
import java.io.Serializable;
import java.util.List;

/**
 * A source table as a snapshot reads it.
 *
 * @param chunkKey the columns by which it is cut; empty if the table must be read in one scan
 * @param requiredHead the snapshot's LSN, which a replica must have reached before it is read
 * @param snapshotIsolation whether the database allows it
 */
public record SnapshotSource(
    TableName table,
    int objectId,
    List<StoredColumn> columns,
    List<SourceColumn> chunkKey,
    Lsn requiredHead,
    boolean snapshotIsolation,
    TableAccess access)
    implements Serializable {

  /** A source yields plain values, whatever is stored. */
  public SnapshotSource {
    columns = columns.stream().map(StoredColumn::plain).toList();
  }
}

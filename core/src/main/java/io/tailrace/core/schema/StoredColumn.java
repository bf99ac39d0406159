package io.tailrace.core.schema;

import io.tailrace.core.rows.DataType;
import java.io.Serializable;

/**
 * A column of a Delta table that comes from the source.
 *
 * @param sourceId the source's column id: a column dropped and added again has a new one
 * @param ordinal its bit in the update mask
 * @param seventhDigit whether it is the companion that holds a key's hundreds of nanoseconds
 */
public record StoredColumn(
    String name,
    DataType type,
    int sourceId,
    String sourceName,
    SourceType sourceType,
    int ordinal,
    boolean seventhDigit,
    Status status)
    implements Serializable {
  public enum Status {
    LIVE,
    /** Gone from the source. Changes from before the drop still carry it. */
    DROPPED,
    /** No longer read at all. */
    RETIRED,
    /** Retired by the pipeline's column selection. */
    EXCLUDED
  }

  /** The source id of a column whose source table is gone. */
  public static final int NO_SOURCE = 0;

  public boolean isLive() {
    return status == Status.LIVE;
  }

  /** Whether change rows are asked for it. */
  public boolean isRead() {
    return status == Status.LIVE || status == Status.DROPPED;
  }

  public boolean sameSource(StoredColumn other) {
    return sourceId == other.sourceId && seventhDigit == other.seventhDigit;
  }

  public StoredColumn with(String newName, DataType newType) {
    return new StoredColumn(
        newName, newType, sourceId, sourceName, sourceType, ordinal, seventhDigit, status);
  }

  public StoredColumn with(int newSourceId, Status newStatus) {
    return new StoredColumn(
        name, type, newSourceId, sourceName, sourceType, ordinal, seventhDigit, newStatus);
  }
}

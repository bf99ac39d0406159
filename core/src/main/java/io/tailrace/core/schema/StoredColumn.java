package io.tailrace.core.schema;

import io.tailrace.core.rows.DataType;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column of a Delta table that comes from the source.
 *
 * @param sourceId the source's column id: a column dropped and added again has a new one
 * @param ordinal its bit in the update mask
 * @param seventhDigit whether it is the companion that holds a key's hundreds of nanoseconds
 * @param hashKeyId of the key under which its values are hashed; null if they are plain
 */
public record StoredColumn(
    String name,
    DataType type,
    int sourceId,
    String sourceName,
    SourceType sourceType,
    int ordinal,
    boolean seventhDigit,
    Status status,
    @Nullable String hashKeyId)
    implements Serializable {
  public enum Status {
    LIVE,
    /** Gone from the source. Changes from before the drop still carry it. */
    DROPPED,
    /** No longer read at all. */
    RETIRED,
    /** Retired by the pipeline's column selection. */
    EXCLUDED,
    /** No longer read, and its values have been erased. */
    ERASED
  }

  /** The source id of a column whose source table is gone. */
  public static final int NO_SOURCE = 0;

  /** A column of plain values. */
  public StoredColumn(
      String name,
      DataType type,
      int sourceId,
      String sourceName,
      SourceType sourceType,
      int ordinal,
      boolean seventhDigit,
      Status status) {
    this(name, type, sourceId, sourceName, sourceType, ordinal, seventhDigit, status, null);
  }

  public boolean isHashed() {
    return hashKeyId != null;
  }

  /** The column that holds the hashes of this one's values. */
  public StoredColumn hashed(String keyId) {
    return new StoredColumn(
        name,
        DataType.STRING,
        sourceId,
        sourceName,
        sourceType,
        ordinal,
        seventhDigit,
        status,
        keyId);
  }

  /** The column as the source reads it, before any hashing. */
  public StoredColumn plain() {
    if (!isHashed() || !isRead()) {
      return this;
    }
    DataType read = seventhDigit ? DataType.SHORT : sourceType.deltaType().orElseThrow();
    return new StoredColumn(
        name, read, sourceId, sourceName, sourceType, ordinal, seventhDigit, status);
  }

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
        newName,
        newType,
        sourceId,
        sourceName,
        sourceType,
        ordinal,
        seventhDigit,
        status,
        hashKeyId);
  }

  public StoredColumn with(int newSourceId, Status newStatus) {
    return new StoredColumn(
        name,
        type,
        newSourceId,
        sourceName,
        sourceType,
        ordinal,
        seventhDigit,
        newStatus,
        hashKeyId);
  }
}

package io.tailrace.core.spi;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import java.util.List;

/**
 * What a snapshot needs to know of its table, as the source shows it now.
 *
 * @param splitKey the columns by which it is cut, or nothing
 * @param snapshotIsolation whether the database allows it
 * @param trustedRows a snapshot that finds fewer must ask the source whether it hid any
 */
public record SourceTable(
    TableName name,
    List<SourceColumn> splitKey,
    Splitting splitting,
    boolean snapshotIsolation,
    long estimatedRows,
    long trustedRows,
    TableAccess access) {

  /** How the source reads a split of the key. */
  public enum Splitting {
    /** Not at all: the table is one scan. */
    NONE,
    /** As a range of the table, which is stored in that order. */
    RANGE,
    /** Row by row through another index, or by a scan of the whole table for each split. */
    LOOKUPS
  }
}

package io.tailrace.core.spi;

import java.util.List;
import java.util.Map;

/**
 * What one commit does to a table.
 *
 * @param deletedRows further rows to hide by deletion vector; a file with none left is removed
 * @param changeFiles the change data feed; with none, readers take it from the other files
 * @param state Tailrace's domain metadata, as JSON text
 * @param dataChange false if rows only move between files
 * @param operation for the table's history: WRITE, MERGE, OPTIMIZE and so on. A WRITE that takes no
 *     rows away tells other writers that it has not read the table's rows
 */
public record TableChange(
    TableSchema schema,
    List<DataFile> added,
    List<DataFile> removed,
    Map<DataFile, RowSet> deletedRows,
    List<DataFile> changeFiles,
    String state,
    boolean dataChange,
    String operation) {

  /** With no change files. */
  public TableChange(
      TableSchema schema,
      List<DataFile> added,
      List<DataFile> removed,
      Map<DataFile, RowSet> deletedRows,
      String state,
      boolean dataChange,
      String operation) {
    this(schema, added, removed, deletedRows, List.of(), state, dataChange, operation);
  }
}

package io.tailrace.sqlserver.schema;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/**
 * A source table or view, and the columns of it that changes carry.
 *
 * @param capture the instance through which it is read; without one, changes carry every column
 * @param clusteredBy the ids of its clustered index's key; none for a heap
 * @param modified when DDL last touched it, on the server's local clock
 */
public record TableDescription(
    TableName name,
    int objectId,
    Optional<CaptureInstance> capture,
    List<SourceColumn> columns,
    List<CapturedColumn> captured,
    List<UniqueIndex> indexes,
    List<Integer> clusteredBy,
    long estimatedRows,
    boolean partitioned,
    LocalDateTime modified,
    Concealment concealment,
    List<ComputedColumn> computed) {

  /** Of a table that is read by CDC. */
  public CaptureInstance instance() {
    return capture.orElseThrow();
  }

  public Optional<SourceColumn> column(int id) {
    return columns.stream().filter(column -> column.id() == id).findFirst();
  }

  public Optional<CapturedColumn> captured(int id) {
    return captured.stream().filter(column -> column.id() == id).findFirst();
  }
}

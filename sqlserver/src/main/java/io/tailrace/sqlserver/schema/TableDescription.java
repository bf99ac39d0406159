package io.tailrace.sqlserver.schema;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import java.util.List;
import java.util.Optional;

/** A source table as seen through one of its capture instances. */
public record TableDescription(
    CaptureInstance instance,
    List<SourceColumn> columns,
    List<CapturedColumn> captured,
    List<UniqueIndex> indexes,
    long estimatedRows,
    boolean partitioned) {

  public TableName name() {
    return instance.source();
  }

  public Optional<SourceColumn> column(int id) {
    return columns.stream().filter(column -> column.id() == id).findFirst();
  }

  public Optional<CapturedColumn> captured(int id) {
    return captured.stream().filter(column -> column.id() == id).findFirst();
  }

  /** Whether a column was altered and capture has yet to reach that DDL. */
  public boolean typeChangePending() {
    return captured.stream()
        .anyMatch(
            column ->
                column(column.id())
                    .filter(source -> !source.computed() && !column.type().captures(source.type()))
                    .isPresent());
  }
}

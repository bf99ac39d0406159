package io.tailrace.core.model;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How one table is kept. An empty list means that the setting was not given.
 *
 * @param captureInstance the one that the table is pinned to
 * @param autoRefreshInterval the least time between automatic full refreshes; empty if they are off
 */
public record TableConfiguration(
    ScdType scdType,
    List<String> primaryKeys,
    List<String> includeColumns,
    List<String> excludeColumns,
    Optional<Duration> autoRefreshInterval,
    boolean portableColumnNames,
    Map<String, String> tableProperties,
    AddedColumns added,
    boolean allowTableLock,
    boolean manageCaptureInstances,
    boolean allowForeignChanges,
    Optional<String> captureInstance,
    Privacy privacy,
    Replication replication) {
  public static final TableConfiguration DEFAULTS =
      new TableConfiguration(
          ScdType.SCD_TYPE_1,
          List.of(),
          List.of(),
          List.of(),
          Optional.empty(),
          false,
          Map.of(),
          AddedColumns.NONE,
          false,
          false,
          false,
          Optional.empty(),
          Privacy.NONE,
          Replication.DEFAULTS);

  /** The names and patterns of the columns whose plain values must stay out of the table. */
  public List<String> hiddenNames() {
    return Stream.concat(excludeColumns.stream(), privacy.hashColumns().stream()).toList();
  }
}

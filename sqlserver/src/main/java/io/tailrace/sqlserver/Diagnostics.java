package io.tailrace.sqlserver;

import io.tailrace.core.closure.CaptureJob;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What setting up and diagnosing ask of the server. No row depends on any of it. */
public final class Diagnostics {
  /**
   * A table that the login sees.
   *
   * @param rows the server's estimate
   * @param key the primary key, else a unique index that allows no null; empty if it has neither
   * @param hasLegacyLargeColumn of the type text, ntext or image, which CDC's deletes do not carry
   * @param obstacle why CDC cannot be enabled on it
   * @param tracksReadably whether it has change tracking, and the login may read that
   */
  public record Table(
      VisibleTable table,
      long rows,
      List<String> key,
      boolean hasLargeColumn,
      boolean hasLegacyLargeColumn,
      Optional<String> obstacle,
      boolean hasPrimaryKey,
      Optional<String> rowVersion,
      boolean tracksReadably) {}

  private record KeyColumn(int objectId, int indexId, String name, boolean nullable) {}

  private final Queries queries;

  Diagnostics(Queries queries) {
    this.queries = queries;
  }

  /** It works on a database without CDC too, and waits for no open transaction. */
  public List<Table> tables() {
    Map<Integer, Long> rows = new HashMap<>();
    queries
        .unlessBlocked(
            "SELECT object_id, SUM([rows]) FROM sys.partitions WHERE index_id IN (0, 1) GROUP BY object_id;",
            results -> results.list(row -> Map.entry(row.getInt(1), row.getLong(2))))
        .ifPresent(sizes -> sizes.forEach(size -> rows.put(size.getKey(), size.getValue())));
    SqlBatch batch =
        SqlBatch.of(
            """
            SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
            SELECT i.object_id, i.index_id, c.name, c.is_nullable FROM sys.indexes AS i
            JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
            JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
            WHERE i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0 AND i.is_hypothetical = 0 AND k.key_ordinal > 0
            ORDER BY i.object_id, i.is_primary_key DESC, i.index_id, k.key_ordinal;
            SELECT object_id, MAX(max_length) FROM sys.columns
            WHERE max_length = -1 OR TYPE_NAME(system_type_id) IN ('text', 'ntext', 'image')
            GROUP BY object_id;
            SELECT SCHEMA_NAME(schema_id), name, object_id, is_tracked_by_cdc,
              CASE WHEN is_tracked_by_cdc = 1 THEN NULL
                WHEN CAST(SERVERPROPERTY('Edition') AS nvarchar(128)) LIKE 'Express%'
                  OR CAST(SERVERPROPERTY('Edition') AS nvarchar(128)) LIKE 'Web%' THEN 'a table in this edition'
                WHEN is_memory_optimized = 1 THEN 'a memory-optimized table'
                WHEN temporal_type = 1 THEN 'the history of a temporal table'
                WHEN EXISTS (SELECT 1 FROM sys.indexes AS i WHERE i.object_id = t.object_id AND i.type = 5)
                  THEN 'a table with a clustered columnstore index' END,
              (SELECT COUNT(*) FROM sys.indexes AS i WHERE i.object_id = t.object_id AND i.is_primary_key = 1 AND t.is_memory_optimized = 0),
              (SELECT MAX(c.name) FROM sys.columns AS c WHERE c.object_id = t.object_id AND c.system_type_id = 189),
              (SELECT COUNT(*) FROM sys.change_tracking_tables AS k WHERE k.object_id = t.object_id),
              CHANGE_TRACKING_MIN_VALID_VERSION(object_id)
            FROM sys.tables AS t WHERE is_ms_shipped = 0 ORDER BY 1, 2;
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED;""");
    return queries.read(
        Queries.CATALOG,
        batch,
        results -> {
          Map<Integer, List<String>> keys =
              keys(
                  results.list(
                      row ->
                          new KeyColumn(
                              row.getInt(1), row.getInt(2), row.getString(3), row.getBoolean(4))));
          Map<Integer, Boolean> largeAndLegacy = new HashMap<>();
          results
              .list(row -> Map.entry(row.getInt(1), row.getInt(2) > 0))
              .forEach(table -> largeAndLegacy.put(table.getKey(), table.getValue()));
          return results.list(
              row -> {
                int id = row.getInt(3);
                return new Table(
                    new VisibleTable(
                        queries.tableName(row.getString(1), row.getString(2)),
                        id,
                        row.getBoolean(4),
                        row.getInt(8) > 0,
                        false),
                    rows.getOrDefault(id, 0L),
                    keys.getOrDefault(id, List.of()),
                    largeAndLegacy.containsKey(id),
                    largeAndLegacy.getOrDefault(id, false),
                    Optional.ofNullable(row.getString(5)).map(kind -> "CDC cannot capture " + kind),
                    row.getInt(6) > 0,
                    Optional.ofNullable(row.getString(7)),
                    row.getObject(9) != null);
              });
        });
  }

  /** The views that the login sees, as tables with no key. */
  public List<Table> views() {
    return new SourceMetadata(queries)
        .list(false).tables().stream()
            .filter(VisibleTable::view)
            .sorted(Comparator.comparing(view -> view.name().toString()))
            .map(
                view ->
                    new Table(
                        view,
                        0,
                        List.of(),
                        false,
                        false,
                        Optional.of("CDC cannot capture a view"),
                        false,
                        Optional.empty(),
                        false))
            .toList();
  }

  /** Those of the instances whose change tables the login may read. To see one is not enough. */
  public List<CaptureInstance> readable(List<CaptureInstance> instances) {
    SqlBatch batch = new SqlBatch();
    instances.forEach(
        one ->
            batch.add(
                "SELECT HAS_PERMS_BY_NAME(%s, 'OBJECT', 'SELECT');"
                    .formatted(SqlBatch.text(SqlBatch.changeTable(one.name())))));
    return queries.read(
        Queries.CATALOG,
        batch,
        results -> {
          List<CaptureInstance> readable = new ArrayList<>();
          for (CaptureInstance instance : instances) {
            if (results.row().getInt(1) == 1) {
              readable.add(instance);
            }
          }
          return readable;
        });
  }

  /** It costs a round trip only while the poll has no head. */
  public CaptureJob captureJob(ServerInfo server, Poll poll) {
    return new CaptureJob(
        server.platform().minRuntime(),
        server.platform().stallCure(),
        queries.commitTimes().zone(),
        poll.head().isPresent() ? Optional.empty() : lastSignOfCapture(poll));
  }

  /**
   * A new job has no head to show until it finds a change or adds an idle entry. A login that may
   * not see its scans goes by when the first instance, and with it the job, was created.
   */
  private Optional<Instant> lastSignOfCapture(Poll poll) {
    return new SourceMetadata(queries)
        .optional(
            "SELECT MAX(COALESCE(end_time, start_time)) FROM sys.dm_cdc_log_scan_sessions WHERE session_id > 0 AND error_count = 0;",
            row -> Optional.ofNullable(row.getObject(1, LocalDateTime.class)))
        .findFirst()
        .orElseGet(
            () ->
                poll.details().stream()
                    .flatMap(details -> details.instances().stream())
                    .map(CaptureInstance::created)
                    .min(Comparator.naturalOrder()))
        .map(time -> time.atZone(queries.commitTimes().zone()).toInstant());
  }

  /** One round trip with next to no work in it. */
  public boolean isOwner() {
    return queries.read(
        Queries.CATALOG,
        SqlBatch.of("SELECT IS_MEMBER('db_owner');"),
        results -> results.row().getInt(1) == 1);
  }

  /**
   * How long ago the capture job ended a scan. Empty during one, and if the login may not see it.
   */
  public Optional<Duration> sinceLastScan() {
    return new SourceMetadata(queries)
        .optional(
            """
            SELECT DATEDIFF(second, end_time, GETDATE()) FROM (
              SELECT TOP (1) end_time, scan_phase FROM sys.dm_cdc_log_scan_sessions WHERE session_id > 0 ORDER BY session_id DESC
            ) AS last WHERE scan_phase = N'Done';""",
            row -> Duration.ofSeconds(row.getLong(1)))
        .findFirst();
  }

  /** The capture job's pause between scans, which only {@code db_owner} may see. */
  public Optional<Duration> scanInterval() {
    return new SourceMetadata(queries)
        .optional(
            "EXEC sys.sp_cdc_help_jobs;",
            row -> Map.entry(row.getString("job_type"), row.getLong("pollinginterval")))
        .filter(job -> job.getKey().equals("capture") && job.getValue() > 0)
        .map(job -> Duration.ofSeconds(job.getValue()))
        .findFirst();
  }

  public Optional<String> lastCaptureError() {
    return new SourceMetadata(queries)
        .optional(
            "SELECT TOP (1) error_message FROM sys.dm_cdc_errors ORDER BY entry_time DESC;",
            row -> String.valueOf(row.getString(1)))
        .findFirst();
  }

  private static Map<Integer, List<String>> keys(List<KeyColumn> columns) {
    Map<Integer, List<String>> keys = new HashMap<>();
    columns.stream()
        .collect(
            Collectors.groupingBy(
                column -> List.of(column.objectId(), column.indexId()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .filter(index -> index.stream().noneMatch(KeyColumn::nullable))
        .forEach(
            index ->
                keys.putIfAbsent(
                    index.get(0).objectId(), index.stream().map(KeyColumn::name).toList()));
    return keys;
  }
}

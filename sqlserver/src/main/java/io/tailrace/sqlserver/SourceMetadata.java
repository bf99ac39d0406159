package io.tailrace.sqlserver;

import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.time.ZoneNames;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.TableDescription;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Discovers the server, its tables, their capture instances, columns and keys. */
public final class SourceMetadata {
  static final String LIST_INSTANCES = "EXEC sys.sp_cdc_help_change_data_capture;";

  static final String IDENTITY =
      "SELECT database_guid, recovery_fork_guid FROM sys.database_recovery_status WHERE database_id = DB_ID() AND database_guid IS NOT NULL AND recovery_fork_guid IS NOT NULL;";

  private static final Logger LOG = LoggerFactory.getLogger(SourceMetadata.class);
  private static final int SQL_SERVER_2022 = 16;
  private static final Set<Integer> AZURE_EDITIONS = Set.of(5, 8);

  /** The tables that the login sees, and the capture instances that it may read. */
  public record Listing(List<VisibleTable> tables, List<CaptureInstance> instances) {
    /** With each instance's table under the name that the instance gives it. */
    private Listing confirmed() {
      Map<Integer, VisibleTable> byId = new LinkedHashMap<>();
      tables.forEach(table -> byId.put(table.objectId(), table));
      instances.forEach(
          one ->
              byId.compute(
                  one.sourceObjectId(),
                  (id, seen) ->
                      new VisibleTable(
                          one.source(), id, true, seen != null && seen.changeTracking(), false)));
      return new Listing(List.copyOf(byId.values()), instances);
    }
  }

  private final Queries queries;

  SourceMetadata(Queries queries) {
    this.queries = queries;
  }

  public ServerInfo serverInfo() {
    record Basics(ServerInfo info, boolean namesItsZone) {}
    Basics basics =
        queries.read(
            Queries.CATALOG,
            SqlBatch.of(
                """
                SELECT name, USER_NAME(), collation_name, is_cdc_enabled, snapshot_isolation_state,
                  CAST(DATABASEPROPERTYEX(name, 'Updateability') AS nvarchar(20)), SYSDATETIMEOFFSET(),
                  CAST(SERVERPROPERTY('ProductMajorVersion') AS int), CAST(SERVERPROPERTY('EngineEdition') AS int), %s
                FROM sys.databases WHERE name = DB_NAME();"""
                    .formatted(Platform.QUERY)),
            results -> {
              ResultSet row = results.row();
              ServerInfo info =
                  new ServerInfo(
                      row.getString(1),
                      row.getString(2),
                      String.valueOf(row.getString(3)),
                      row.getBoolean(4),
                      row.getInt(5) == 1,
                      "READ_ONLY".equals(row.getString(6)),
                      row.getObject(7, OffsetDateTime.class),
                      Optional.empty(),
                      Optional.empty(),
                      Platform.valueOf(row.getString(10)));
              return new Basics(
                  info, row.getInt(8) >= SQL_SERVER_2022 || AZURE_EDITIONS.contains(row.getInt(9)));
            });
    ServerInfo info = basics.info();
    queries.connections().errors().useUser(info.user());
    return new ServerInfo(
        info.database(),
        info.user(),
        info.collation(),
        info.cdcEnabled(),
        info.snapshotIsolation(),
        info.readOnly(),
        info.now(),
        basics.namesItsZone() ? zone() : Optional.empty(),
        identity(),
        info.platform());
  }

  /** A failover can change it while an update runs. */
  public boolean isReadOnly() {
    return queries.read(
        Queries.CATALOG,
        SqlBatch.of("SELECT CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(20));"),
        results -> "READ_ONLY".equals(results.row().getString(1)));
  }

  /**
   * Any open transaction that has created or altered a table blocks a scan of the catalog. Then the
   * scan reads past its locks, and the instances, which are committed, overrule what it saw.
   */
  public Listing list(boolean cdcEnabled) {
    String tables =
        """
      SELECT object_id FROM sys.change_tracking_tables%1$s;
      SELECT SCHEMA_NAME(schema_id), name, object_id, is_tracked_by_cdc FROM sys.tables%1$s WHERE is_ms_shipped = 0;
      SELECT SCHEMA_NAME(schema_id), name, object_id FROM sys.views%1$s WHERE is_ms_shipped = 0;
      """
            + (cdcEnabled ? LIST_INSTANCES : "");
    Queries.Reading<Listing> reading =
        results -> {
          Set<Integer> tracking = Set.copyOf(results.list(row -> row.getInt(1)));
          List<VisibleTable> visible =
              results.list(
                  row ->
                      new VisibleTable(
                          name(row),
                          row.getInt(3),
                          row.getBoolean(4),
                          tracking.contains(row.getInt(3)),
                          false));
          visible.addAll(
              results.list(row -> new VisibleTable(name(row), row.getInt(3), false, false, true)));
          return new Listing(visible, cdcEnabled ? instances(results, queries) : List.of());
        };
    return queries
        .unlessBlocked(tables.formatted(""), reading)
        .orElseGet(
            () ->
                queries
                    .read(Queries.CATALOG, SqlBatch.of(tables.formatted(" WITH (NOLOCK)")), reading)
                    .confirmed());
  }

  /** In a database with CDC. */
  public Listing list() {
    return list(true);
  }

  /** The server's databases but its own, and their snapshots, each with its state. */
  public Map<String, String> databases() {
    return queries.read(
        Queries.CATALOG,
        SqlBatch.of(
            "SELECT name, state_desc FROM sys.databases WHERE database_id > 4 AND source_database_id IS NULL;"),
        results ->
            results.list(row -> Map.entry(row.getString(1), row.getString(2))).stream()
                .collect(
                    Collectors.toMap(
                        Map.Entry::getKey,
                        Map.Entry::getValue,
                        (one, other) -> one,
                        TreeMap::new)));
  }

  private TableName name(ResultSet row) throws SQLException {
    return queries.tableName(row.getString(1), row.getString(2));
  }

  /**
   * Describes tables and views that are read without CDC. One that is being altered fails with
   * TABLE_NOT_READY.
   */
  public PerKey<ObjectState, TableDescription> describeObjects(List<ObjectState> objects) {
    return Queries.isolating(objects, new Describer(queries)::describeObjects);
  }

  /** That of change tracking; empty if the database does not track, or never cleans up. */
  public Optional<Retention> trackingRetention() {
    return optional(
            "SELECT retention_period, retention_period_units FROM sys.change_tracking_databases WHERE database_id = DB_ID() AND is_auto_cleanup_on = 1;",
            row ->
                new Retention(
                    Duration.of(
                        row.getInt(1),
                        List.of(ChronoUnit.MINUTES, ChronoUnit.HOURS, ChronoUnit.DAYS)
                            .get(row.getInt(2) - 1))))
        .findFirst();
  }

  /** The column names of every table that the login sees. It waits for no open transaction. */
  public Map<TableName, List<String>> columnNames() {
    String sql =
        """
      SELECT SCHEMA_NAME(t.schema_id), t.name, c.name
      FROM sys.objects AS t WITH (NOLOCK) JOIN sys.columns AS c WITH (NOLOCK) ON c.object_id = t.object_id
      WHERE t.is_ms_shipped = 0 AND t.type IN ('U', 'V');""";
    return queries
        .read(
            Queries.CATALOG,
            SqlBatch.of(sql),
            results -> results.list(row -> Map.entry(name(row), row.getString(3))))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  /** Describes any number of tables in one round trip. */
  public PerKey<CaptureInstance, TableDescription> describe(List<CaptureInstance> instances) {
    return Queries.isolating(instances, new Describer(queries)::describe);
  }

  /** The same, but a table that an open transaction is altering fails with TABLE_NOT_READY. */
  public PerKey<CaptureInstance, TableDescription> describeUnlessBlocked(
      List<CaptureInstance> instances) {
    return Queries.isolating(instances, new Describer(queries)::describeUnlessBlocked);
  }

  /** The cleanup job's setting, which only {@code db_owner} may see. */
  public Optional<Retention> retention() {
    record Job(String type, long retentionMinutes) {}
    return optional(
            "EXEC sys.sp_cdc_help_jobs;",
            row -> new Job(row.getString("job_type"), row.getLong("retention")))
        .filter(job -> job.type().equals("cleanup") && job.retentionMinutes() > 0)
        .map(job -> new Retention(Duration.ofMinutes(job.retentionMinutes())))
        .findFirst();
  }

  /** The last of that many commits after an LSN, to any table; of fewer, if there are no more. */
  public Optional<Position> commitAfter(Lsn lsn, long count) {
    SqlBatch batch = new SqlBatch();
    batch.add(
        """
        SELECT TOP (1) start_lsn, tran_end_time FROM (
          SELECT TOP (%s) start_lsn, tran_end_time FROM cdc.lsn_time_mapping WHERE start_lsn > %s ORDER BY start_lsn
        ) AS commits ORDER BY start_lsn DESC;"""
            .formatted(batch.value(count), batch.value(lsn)));
    return firstCommit(batch);
  }

  public LogTimes logTimes(String instance) {
    SqlBatch batch =
        SqlBatch.of(
            """
        DECLARE @head binary(10) = sys.fn_cdc_get_max_lsn(), @low binary(10) = sys.fn_cdc_get_min_lsn(%s);
        SELECT @low = MIN(start_lsn) FROM cdc.lsn_time_mapping WHERE start_lsn >= @low;
        SELECT SYSDATETIMEOFFSET(), @head, sys.fn_cdc_map_lsn_to_time(@head), @low, sys.fn_cdc_map_lsn_to_time(@low);"""
                .formatted(SqlBatch.text(instance)));
    return queries.read(
        "cdc.lsn_time_mapping",
        batch,
        results -> {
          ResultSet row = results.row();
          return new LogTimes(
              row.getObject(1, OffsetDateTime.class).toInstant(), time(row, 2), time(row, 4));
        });
  }

  private Optional<Instant> time(ResultSet row, int lsnColumn) throws SQLException {
    Optional<Lsn> lsn = Lsn.ifKnown(row.getBytes(lsnColumn));
    return Optional.ofNullable(row.getObject(lsnColumn + 1, LocalDateTime.class))
        .flatMap(time -> lsn.map(known -> queries.commitTimes().toUtc(known, time)));
  }

  private Optional<Position> firstCommit(SqlBatch batch) {
    return queries
        .read(
            "cdc.lsn_time_mapping",
            batch,
            results ->
                results.list(
                    row ->
                        queries
                            .commitTimes()
                            .commit(
                                Lsn.of(row.getBytes(1)), row.getObject(2, LocalDateTime.class))))
        .stream()
        .findFirst();
  }

  /** Reads the answer to {@link #LIST_INSTANCES}. */
  static List<CaptureInstance> instances(Results results, Queries queries) throws SQLException {
    return results.list(row -> instance(row, queries));
  }

  private static CaptureInstance instance(ResultSet row, Queries queries) throws SQLException {
    return new CaptureInstance(
        row.getString("capture_instance"),
        queries.tableName(row.getString("source_schema"), row.getString("source_table")),
        row.getInt("object_id"),
        row.getInt("source_object_id"),
        Lsn.ifKnown(row.getBytes("start_lsn")).orElse(null),
        row.getObject("create_date", LocalDateTime.class),
        row.getString("index_name"),
        row.getString("role_name"),
        row.getString("filegroup_name"));
  }

  private Optional<ZoneId> zone() {
    return optional("SELECT CURRENT_TIMEZONE_ID();", row -> row.getString(1))
        .flatMap(name -> ZoneNames.parse(name).stream())
        .findFirst();
  }

  /** Empty if the login may not see it. */
  public Optional<DatabaseIdentity> identity() {
    return optional(IDENTITY, SourceMetadata::identity).findFirst();
  }

  static DatabaseIdentity identity(ResultSet row) throws SQLException {
    return new DatabaseIdentity(row.getString(1), row.getString(2));
  }

  /**
   * The rows of a query that the login or the edition may not allow, and updates can do without.
   */
  <T> Stream<T> optional(String sql, Results.RowReader<T> reader) {
    try {
      return queries
          .read(Queries.CATALOG, SqlBatch.of(sql), results -> results.list(reader))
          .stream();
    } catch (TailraceException | SchemaDrift failure) {
      if (TailraceException.concernsAllTables(failure)) {
        throw failure;
      }
      LOG.debug("Going on without the answer to {}", sql, failure);
      return Stream.empty();
    }
  }
}

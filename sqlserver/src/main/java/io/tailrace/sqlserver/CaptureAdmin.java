package io.tailrace.sqlserver;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The statements that manage CDC. They are printed for a DBA, and run only under {@code
 * manage_capture_instances}: the one case in which Tailrace writes to the source.
 */
public final class CaptureAdmin {
  private final Queries queries;

  CaptureAdmin(Queries queries) {
    this.queries = queries;
  }

  public static String enableTable(TableName table) {
    return "EXEC sys.sp_cdc_enable_table @source_schema = %s, @source_name = %s, @role_name = NULL;"
        .formatted(SqlBatch.text(table.schema()), SqlBatch.text(table.table()));
  }

  public static String grantSelect(TableName table, String user) {
    return Grants.select(SqlBatch.name(table), user);
  }

  /** Tailrace reads no net changes, and their index would slow capture. */
  static String enableTable(TableName table, String instance) {
    return "EXEC sys.sp_cdc_enable_table @source_schema = %s, @source_name = %s,\n  @capture_instance = %s, @role_name = NULL, @supports_net_changes = 0;"
        .formatted(
            SqlBatch.text(table.schema()), SqlBatch.text(table.table()), SqlBatch.text(instance));
  }

  public static String defaultInstance(TableName table) {
    return table.schema() + "_" + table.table();
  }

  public static String grantChanges(String instance, String user) {
    return Grants.select(SqlBatch.changeTable(instance), user);
  }

  static String grantCommitTimes(String user) {
    return Grants.select("cdc.lsn_time_mapping", user);
  }

  public static String makeOwner(String user) {
    return "ALTER ROLE db_owner ADD MEMBER %s;".formatted(SqlBatch.name(user));
  }

  public static String allowSnapshots(String database) {
    return "ALTER DATABASE %s SET ALLOW_SNAPSHOT_ISOLATION ON;".formatted(SqlBatch.name(database));
  }

  /** In whole minutes, rounded up. */
  public static String keepChanges(Duration retention) {
    return "EXEC sys.sp_cdc_change_job @job_type = N'cleanup', @retention = %s;"
        .formatted(retention.plusSeconds(59).toMinutes());
  }

  /** Creates an instance like the present one that also captures some further columns. */
  public static String enableSecond(
      TableDescription table, String name, List<SourceColumn> further) {
    CaptureInstance present = table.instance();
    String columns =
        table.columns().stream()
            .filter(column -> further.contains(column) || table.captured(column.id()).isPresent())
            .map(column -> SqlBatch.name(column.name()))
            .collect(Collectors.joining(", "));
    String index = present.indexName();
    boolean namesIndex =
        table.indexes().stream().anyMatch(key -> key.name().equals(index) && !key.primary());
    return ("EXEC sys.sp_cdc_enable_table @source_schema = %s, @source_name = %s,"
            + " @capture_instance = %s, @role_name = %s, @supports_net_changes = 0,%s"
            + " @captured_column_list = %s;")
        .formatted(
            SqlBatch.text(table.name().schema()),
            SqlBatch.text(table.name().table()),
            SqlBatch.text(name),
            SqlBatch.text(present.roleName()),
            namesIndex ? " @index_name = " + SqlBatch.text(index) + "," : "",
            SqlBatch.text(columns));
  }

  public static String disable(CaptureInstance instance) {
    return "EXEC sys.sp_cdc_disable_table @source_schema = %s, @source_name = %s, @capture_instance = %s;"
        .formatted(
            SqlBatch.text(instance.source().schema()),
            SqlBatch.text(instance.source().table()),
            SqlBatch.text(instance.name()));
  }

  public void create(TableDescription table, String name, List<SourceColumn> further) {
    run(table.name(), enableSecond(table, name, further));
  }

  public void drop(CaptureInstance instance) {
    run(instance.source(), disable(instance));
  }

  /** Both wait for the table's open transactions, and writers queue behind them while they do. */
  public void run(TableName table, String statement) {
    queries.read(
        SqlBatch.name(table),
        SqlBatch.of("SET LOCK_TIMEOUT 5000;").add(statement).add("SET LOCK_TIMEOUT -1;"),
        results -> true);
  }
}

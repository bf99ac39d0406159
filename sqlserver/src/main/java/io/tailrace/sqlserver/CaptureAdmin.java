package io.tailrace.sqlserver;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements that manage CDC. They are printed for a DBA, and run only under {@code
 * manage_capture_instances}: the one case in which Tailrace writes to the source.
 */
public final class CaptureAdmin {
  private static final int LONGEST_INSTANCE_NAME = 100;

  private final Queries queries;

  CaptureAdmin(Queries queries) {
    this.queries = queries;
  }

  /**
   * Enables CDC on a table, and lets the login read it.
   *
   * @param instances those that exist, whose names are taken
   */
  public static String enableTable(
      TableName table, ServerInfo server, List<CaptureInstance> instances) {
    String name = freeInstance(table, instances.stream().map(CaptureInstance::name).toList());
    String enable =
        Sqlcmd.safe(
            "EXEC sys.sp_cdc_enable_table %s, %s@role_name = NULL;"
                .formatted(
                    source(table),
                    name.equals(defaultInstance(table))
                        ? ""
                        : "@capture_instance = %s, ".formatted(SqlBatch.text(name))));
    return server.seesEverything()
        ? enable
        : String.join(
            " ", enable, grantSelect(table, server.user()), grantChanges(name, server.user()));
  }

  public static String grantSelect(TableName table, String user) {
    return Grants.select(SqlBatch.name(table), user);
  }

  /** What the login needs to read a second instance. Its grant on the table may be by column. */
  public static List<String> grantSecond(
      TableName table, String instance, List<SourceColumn> further, ServerInfo server) {
    String columns = "%s (%s)".formatted(SqlBatch.name(table), names(further.stream()));
    return server.seesEverything()
        ? List.of()
        : List.of(Grants.select(columns, server.user()), grantChanges(instance, server.user()));
  }

  /** The server's default name, with a number where that is taken or too long. */
  static String freeInstance(TableName table, List<String> taken) {
    String name = defaultInstance(table);
    String stem = name.substring(0, Math.min(name.length(), LONGEST_INSTANCE_NAME - 10));
    for (int number = 2;
        name.length() > LONGEST_INSTANCE_NAME || taken.stream().anyMatch(name::equalsIgnoreCase);
        number++) {
      name = stem + "_" + number;
    }
    return name;
  }

  public static String defaultInstance(TableName table) {
    return table.schema() + "_" + table.table();
  }

  public static String grantChanges(String instance, String user) {
    return Grants.select(SqlBatch.changeTable(instance), user);
  }

  /** Turns change tracking on for the database, unless it is on. */
  public static String trackDatabase() {
    return "IF NOT EXISTS (SELECT 1 FROM sys.change_tracking_databases WHERE database_id = DB_ID()) ALTER DATABASE CURRENT SET CHANGE_TRACKING = ON (CHANGE_RETENTION = 3 DAYS, AUTO_CLEANUP = ON);";
  }

  public static String trackTable(TableName table) {
    return Sqlcmd.safe("ALTER TABLE %s ENABLE CHANGE_TRACKING;".formatted(SqlBatch.name(table)));
  }

  public static String grantTracking(TableName table, String user) {
    return Grants.viewTracking(SqlBatch.name(table), user);
  }

  public static String makeOwner(String user) {
    return Sqlcmd.safe("ALTER ROLE db_owner ADD MEMBER %s;".formatted(SqlBatch.name(user)));
  }

  public static String allowSnapshots(String database) {
    return Sqlcmd.safe(
        "ALTER DATABASE %s SET ALLOW_SNAPSHOT_ISOLATION ON;".formatted(SqlBatch.name(database)));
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
        names(
            table.columns().stream()
                .filter(
                    column -> further.contains(column) || table.captured(column.id()).isPresent()));
    String index = present.indexName();
    boolean namesIndex =
        table.indexes().stream().anyMatch(key -> key.name().equals(index) && !key.primary());
    // Only a DBA may see whether the present instance forbids partition switches.
    String lookUp =
        "DECLARE @switch bit = (SELECT partition_switch FROM cdc.change_tables WHERE object_id = %s); "
            .formatted(present.objectId());
    return Sqlcmd.safe(
        (table.partitioned() ? lookUp : "")
            + "EXEC sys.sp_cdc_enable_table %s, @capture_instance = %s, @role_name = %s, @supports_net_changes = 0,"
                .formatted(
                    source(table.name()), SqlBatch.text(name), SqlBatch.text(present.roleName()))
            + (namesIndex ? " @index_name = %s,".formatted(SqlBatch.text(index)) : "")
            + (present.filegroup() == null
                ? ""
                : " @filegroup_name = %s,".formatted(SqlBatch.text(present.filegroup())))
            + (table.partitioned() ? " @allow_partition_switch = @switch," : "")
            + " @captured_column_list = %s;".formatted(SqlBatch.text(columns)));
  }

  public static String disable(CaptureInstance instance) {
    return Sqlcmd.safe(
        "EXEC sys.sp_cdc_disable_table %s, @capture_instance = %s;"
            .formatted(source(instance.source()), SqlBatch.text(instance.name())));
  }

  /**
   * Runs the statement that creates or drops an instance. Both wait for the table's open
   * transactions, and writers queue behind them while they do.
   */
  public void run(TableName table, String instance, String statement, boolean creates) {
    AtomicBoolean triedBefore = new AtomicBoolean();
    queries.run(
        SqlBatch.name(table),
        connection -> {
          SqlBatch batch = SqlBatch.of("SET LOCK_TIMEOUT 5000;");
          boolean again = triedBefore.getAndSet(true);
          if (again) {
            // The attempt that failed may have done all of its work, or half.
            SqlBatch.of(SourceMetadata.LIST_INSTANCES)
                .run(connection, results -> SourceMetadata.instances(results, queries))
                .stream()
                .filter(left -> left.name().equals(instance) && left.source().equals(table))
                .forEach(left -> batch.add(disable(left)));
          }
          return batch
              .add(creates || !again ? statement : "")
              .add("SET LOCK_TIMEOUT -1;")
              .run(connection, results -> true);
        });
  }

  /** The two arguments that name a table. */
  static String source(TableName table) {
    return "@source_schema = %s, @source_name = %s"
        .formatted(SqlBatch.text(table.schema()), SqlBatch.text(table.table()));
  }

  private static String names(Stream<SourceColumn> columns) {
    return columns.map(column -> SqlBatch.name(column.name())).collect(Collectors.joining(", "));
  }
}

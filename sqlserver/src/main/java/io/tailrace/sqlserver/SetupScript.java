package io.tailrace.sqlserver;

import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.TableName;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * The T-SQL with which a DBA makes tables ready: CDC or change tracking, and the least grants. No
 * name stands in a comment, which a line break in it would end.
 *
 * @param tables each with the method that it is to be read by
 * @param instances those that the login may read
 */
public record SetupScript(
    ServerInfo server,
    Map<Diagnostics.Table, ReplicationMethod> tables,
    List<CaptureInstance> instances) {
  /** Who gets the grants when the login that asks owns the database, and so can take none. */
  private static final String READER = "tailrace";

  public String text() {
    List<Diagnostics.Table> usable = by(ReplicationMethod.CDC);
    List<Diagnostics.Table> untracked =
        usable.stream().filter(one -> !one.table().tracked()).toList();
    Map<TableName, List<String>> names = instanceNames(untracked);
    StringBuilder script =
        new StringBuilder(
            """
            -- Makes tables ready for Tailrace. Review it, then run it as db_owner.
            -- If a step fails, as by a deadlock, run it again: it skips the tables that are done.
            -- Capture needs SQL Server Agent to be running, except on Azure SQL Database.
            """);
    script.append(namesItsDatabaseInEachBatch() ? "" : use() + "GO\n");
    if (!server.cdcEnabled() && !usable.isEmpty()) {
      script
          .append(
              "\n-- This needs sysadmin, except on Azure SQL Database, Amazon RDS and Cloud SQL.\n")
          .append(batch(enableDatabase()));
    }
    if (untracked.stream().anyMatch(Diagnostics.Table::hasLargeColumn)) {
      script.append(
          """

          -- Some of these tables have large columns. Once CDC is on, the application's writes of more
          -- than 65,536 bytes to one fail with error 7139, unless the server's limit is lifted first:
          -- EXEC sys.sp_configure 'max text repl size', -1; RECONFIGURE;
          """);
    }
    for (Diagnostics.Table table : untracked) {
      TableName name = table.table().name();
      script
          .append('\n')
          .append(batch(enableTable(name, Objects.requireNonNull(names.get(name)).get(0))));
    }
    List<Diagnostics.Table> toTrack =
        by(ReplicationMethod.CHANGE_TRACKING).stream()
            .filter(one -> !one.table().changeTracking())
            .toList();
    if (!toTrack.isEmpty()) {
      script.append('\n').append(batch(CaptureAdmin.trackDatabase()));
    }
    for (Diagnostics.Table table : toTrack) {
      String name = SqlBatch.name(table.table().name());
      script
          .append('\n')
          .append(
              batch(
                  "IF NOT EXISTS (SELECT 1 FROM sys.change_tracking_tables WHERE object_id = %s)\n  ALTER TABLE %s ENABLE CHANGE_TRACKING;"
                      .formatted(SqlBatch.objectId(name), name)));
    }
    if (!server.snapshotIsolation() && !by(ReplicationMethod.CHANGE_TRACKING).isEmpty()) {
      script.append(
          """

      -- With this, change tracking is read exactly, and no read waits for a writer:
      -- ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON;
      """);
    } else if (!server.snapshotIsolation()
        && usable.stream().anyMatch(table -> table.key().isEmpty())) {
      script.append(
          """

          -- Some tables have no key. With this, their snapshots can be taken while they are written to:
          -- ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON;
          """);
    }
    return script + "\n" + grants(usable, names);
  }

  private List<Diagnostics.Table> by(ReplicationMethod method) {
    return tables.keySet().stream().filter(table -> tables.get(table) == method).toList();
  }

  /** The script asks the server itself, since the DBA sees more of it than this login does. */
  private String enableDatabase() {
    // There, even a branch that is not taken may name no other database.
    if (server.platform() == Platform.AZURE_SQL_DATABASE) {
      return server.platform().enableCdc(server.database());
    }
    StringBuilder choice = new StringBuilder();
    for (Platform platform : Platform.values()) {
      platform
          .wrapper()
          .ifPresent(
              wrapper ->
                  choice.append(
                      "IF %s IS NOT NULL\n  %s\nELSE "
                          .formatted(
                              SqlBatch.objectId(wrapper), platform.enableCdc(server.database()))));
    }
    return choice + Platform.SQL_SERVER.enableCdc(server.database());
  }

  /** Tailrace reads no net changes, and their index would slow capture. */
  private static String enableTable(TableName table, String instance) {
    return """
        IF NOT EXISTS (SELECT 1 FROM cdc.change_tables WHERE source_object_id = %s)
          EXEC sys.sp_cdc_enable_table %s,
            @capture_instance = %s, @role_name = NULL, @supports_net_changes = 0;"""
        .formatted(
            SqlBatch.objectId(SqlBatch.name(table)),
            CaptureAdmin.source(table),
            SqlBatch.text(instance));
  }

  private String grants(List<Diagnostics.Table> usable, Map<TableName, List<String>> names) {
    String user = server.seesEverything() ? READER : server.user();
    List<String> grants = new ArrayList<>();
    grants.add(
        "GRANT VIEW DEFINITION TO %s; -- Shows security policies, which can hide rows."
            .formatted(SqlBatch.name(user)));
    if (!usable.isEmpty()) {
      grants.add(Grants.select("cdc.lsn_time_mapping", user));
    }
    for (Diagnostics.Table table : tables.keySet()) {
      TableName name = table.table().name();
      grants.add(CaptureAdmin.grantSelect(name, user));
      if (tables.get(table) == ReplicationMethod.CHANGE_TRACKING) {
        grants.add(CaptureAdmin.grantTracking(name, user));
      }
      names
          .getOrDefault(name, List.of())
          .forEach(instance -> grants.add(CaptureAdmin.grantChanges(instance, user)));
    }
    String note =
        usable.stream().anyMatch(table -> !names.containsKey(table.table().name()))
            ? """
            -- Some capture instances are hidden from the login. Add it to their gating roles, if they have
            -- any; 'tailrace check' then names the grants on their change tables.
            """
            : "";
    if (!server.seesEverything()) {
      return "-- The least grants.\n" + note + batch(String.join("\n", grants));
    }
    return """
        -- The least grants, for a login of Tailrace's own. Create it, and name it in the pipeline file:
        -- CREATE LOGIN %1$s WITH PASSWORD = '...'; CREATE USER %1$s FOR LOGIN %1$s;
        """
            .formatted(READER)
        + batch(
            "IF DATABASE_PRINCIPAL_ID(N'%s') IS NOT NULL\nBEGIN\n  %s\nEND"
                .formatted(READER, String.join("\n  ", grants)));
  }

  private String batch(String statements) {
    return Sqlcmd.safe((namesItsDatabaseInEachBatch() ? use() : "") + statements) + "\nGO\n";
  }

  /** Its name must then be in dynamic SQL, whose USE does not outlast it. */
  private boolean namesItsDatabaseInEachBatch() {
    return Sqlcmd.wouldRewrite(server.database());
  }

  private String use() {
    return "USE %s;\n".formatted(SqlBatch.name(server.database()));
  }

  private Map<TableName, List<String>> instanceNames(List<Diagnostics.Table> untracked) {
    Map<TableName, List<String>> names =
        instances.stream()
            .collect(
                Collectors.groupingBy(
                    CaptureInstance::source,
                    HashMap::new,
                    Collectors.mapping(CaptureInstance::name, Collectors.toList())));
    List<String> taken = new ArrayList<>(instances.stream().map(CaptureInstance::name).toList());
    for (Diagnostics.Table table : untracked) {
      String name = CaptureAdmin.freeInstance(table.table().name(), taken);
      taken.add(name);
      names.put(table.table().name(), List.of(name));
    }
    return names;
  }
}

package io.tailrace.sqlserver;

import io.tailrace.core.model.TableName;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The T-SQL with which a DBA makes tables ready: CDC, and the least grants. No name stands in a
 * comment, which a line break in it would end.
 *
 * @param instances those that the login may read
 */
public record SetupScript(
    ServerInfo server, List<Diagnostics.Table> tables, List<CaptureInstance> instances) {
  private static final int LONGEST_INSTANCE_NAME = 100;

  /** Who gets the grants when the login that asks owns the database, and so can take none. */
  private static final String READER = "tailrace";

  public String text() {
    StringBuilder script =
        new StringBuilder(
            "-- Makes tables ready for Tailrace. Review it, then run it as db_owner.\n");
    script.append(
        "-- Capture needs SQL Server Agent to be running, except on Azure SQL Database.\n");
    script.append("USE %s;\nGO\n".formatted(SqlBatch.name(server.database())));
    if (!server.cdcEnabled()) {
      script.append(
          "\n-- This needs sysadmin, except on Azure SQL Database.\nEXEC sys.sp_cdc_enable_db;\nGO\n");
    }
    Map<TableName, List<String>> names = instanceNames();
    List<Diagnostics.Table> untracked =
        tables.stream().filter(one -> !one.table().tracked()).toList();
    if (untracked.stream().anyMatch(Diagnostics.Table::hasLargeColumn)) {
      script.append(
          """

          -- Some of these tables have large columns. Once CDC is on, the application's writes of more
          -- than 65,536 bytes to one fail with error 7139, unless the server's limit is lifted first:
          -- EXEC sys.sp_configure 'max text repl size', -1; RECONFIGURE;
          """);
    }
    if (!untracked.isEmpty()) {
      script.append('\n');
      for (Diagnostics.Table table : untracked) {
        TableName name = table.table().name();
        script
            .append(CaptureAdmin.enableTable(name, Objects.requireNonNull(names.get(name)).get(0)))
            .append('\n');
      }
      script.append("GO\n");
    }
    if (!server.snapshotIsolation() && tables.stream().anyMatch(table -> table.key().isEmpty())) {
      script.append(
          """

          -- Some tables have no key. With this, their snapshots can be taken while they are written to:
          -- ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON;
          """);
    }
    return script + "\n" + grants(names) + "GO\n";
  }

  private String grants(Map<TableName, List<String>> names) {
    boolean owner = server.user().equals("dbo");
    String user = owner ? READER : server.user();
    List<String> grants = new ArrayList<>(List.of(CaptureAdmin.grantCommitTimes(user)));
    for (Diagnostics.Table table : tables) {
      TableName name = table.table().name();
      grants.add(CaptureAdmin.grantSelect(name, user));
      names
          .getOrDefault(name, List.of())
          .forEach(instance -> grants.add(CaptureAdmin.grantChanges(instance, user)));
    }
    String note =
        tables.stream().anyMatch(table -> !names.containsKey(table.table().name()))
            ?
"""
-- Some capture instances are hidden from the login. Add it to their gating roles, if they have
-- any; 'tailrace check' then names the grants on their change tables.
"""
            : "";
    if (!owner) {
      return "-- The least grants.\n" + note + String.join("\n", grants) + "\n";
    }
    return """
        -- The least grants, for a login of Tailrace's own. Create it, and name it in the pipeline file:
        -- CREATE LOGIN %1$s WITH PASSWORD = '...'; CREATE USER %1$s FOR LOGIN %1$s;
        IF DATABASE_PRINCIPAL_ID(N'%1$s') IS NOT NULL
        BEGIN
          %2$s
        END
        """
        .formatted(READER, String.join("\n  ", grants));
  }

  /**
   * A new instance gets the server's default name, with a number where that is taken or too long.
   */
  private Map<TableName, List<String>> instanceNames() {
    Map<TableName, List<String>> names =
        instances.stream()
            .collect(
                Collectors.groupingBy(
                    CaptureInstance::source,
                    HashMap::new,
                    Collectors.mapping(CaptureInstance::name, Collectors.toList())));
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    instances.forEach(instance -> taken.add(instance.name()));
    for (Diagnostics.Table table : tables) {
      if (!table.table().tracked()) {
        String name = CaptureAdmin.defaultInstance(table.table().name());
        String stem = name.substring(0, Math.min(name.length(), LONGEST_INSTANCE_NAME - 10));
        for (int number = 2; name.length() > LONGEST_INSTANCE_NAME || !taken.add(name); number++) {
          name = stem + "_" + number;
        }
        names.put(table.table().name(), List.of(name));
      }
    }
    return names;
  }
}

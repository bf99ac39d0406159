package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Recovery;
import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.engine.security.Rights;
import io.tailrace.simulator.function.WindowsZones;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Variant;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of databases, principals and the server itself. */
final class ServerViews {
  private ServerViews() {}

  static Map<String, View> views() {
    return Map.of(
        "databases",
        View.of(
            """
            name sysname NOT NULL, database_id int NOT NULL, source_database_id int,
            create_date datetime NOT NULL, compatibility_level tinyint NOT NULL, collation_name sysname,
            user_access_desc nvarchar(60), is_read_only bit, state tinyint, state_desc nvarchar(60),
            snapshot_isolation_state tinyint, snapshot_isolation_state_desc nvarchar(60),
            is_read_committed_snapshot_on bit, recovery_model_desc nvarchar(60), is_published bit NOT NULL,
            is_cdc_enabled bit NOT NULL, replica_id uniqueidentifier,
            group_database_id uniqueidentifier, delayed_durability_desc nvarchar(60)""",
            caller ->
                visibleCatalogs(caller)
                    .map(catalog -> database(caller.server(), catalog))
                    .toList()),
        "database_recovery_status",
        View.of(
            """
            database_id int NOT NULL, database_guid uniqueidentifier, family_guid uniqueidentifier,
            last_log_backup_lsn numeric(25,0), recovery_fork_guid uniqueidentifier,
            first_recovery_fork_guid uniqueidentifier, fork_point_lsn numeric(25,0)""",
            caller ->
                caller.server().catalogs().stream()
                    .filter(catalog -> seesAll(caller) || catalog.database().id() <= 2)
                    .map(ServerViews::recovery)
                    .toList()),
        "time_zone_info",
        View.of(
            "name sysname NOT NULL, current_utc_offset nvarchar(12) NOT NULL, is_currently_dst bit NOT NULL",
            caller ->
                WindowsZones.names().stream()
                    .map(name -> zone(name, caller.server().now()))
                    .toList()),
        "configurations",
        View.of(
            "configuration_id int NOT NULL, name nvarchar(35) NOT NULL, value sql_variant, value_in_use sql_variant",
            caller -> {
              Variant limit =
                  new Variant(
                      SqlType.INT, (int) caller.server().storage().maxTextReplicationBytes());
              return Collections.singletonList(
                  Shape.row(1536, ServerProcedures.TEXT_LIMIT, limit, limit));
            }),
        "dm_server_services",
        View.of(
            "servicename nvarchar(256) NOT NULL, status int, status_desc nvarchar(256) NOT NULL",
            ServerViews::services),
        "server_principals",
        View.of(
            "name sysname NOT NULL, type char(1) NOT NULL, type_desc nvarchar(60), is_disabled bit, default_database_name sysname",
            caller ->
                caller.server().accounts().all().stream()
                    .filter(
                        account -> caller.account().sysadmin() || account.equals(caller.account()))
                    .map(
                        account ->
                            Shape.row(
                                account.name(),
                                "S",
                                "SQL_LOGIN",
                                !account.enabled(),
                                account.defaultDatabase()))
                    .toList()),
        "database_principals",
        View.of(
            """
            name sysname NOT NULL, principal_id int NOT NULL, type char(1) NOT NULL, type_desc nvarchar(60),
            default_schema_name sysname, is_fixed_role bit NOT NULL""",
            ServerViews::principals),
        "database_role_members",
        View.of(
            "role_principal_id int NOT NULL, member_principal_id int NOT NULL",
            caller ->
                caller.catalog().principals().memberships().stream()
                    .filter(
                        each ->
                            caller.rights().onDatabase("VIEW DEFINITION")
                                || each.memberId() == caller.rights().user().id())
                    .map(each -> Shape.row(each.roleId(), each.memberId()))
                    .toList()));
  }

  static Stream<Catalog> visibleCatalogs(Caller caller) {
    return caller.server().catalogs().stream()
        .filter(
            catalog ->
                seesAll(caller) || catalog == caller.catalog() || catalog.database().id() <= 2);
  }

  private static boolean seesAll(Caller caller) {
    return caller.account().has("VIEW ANY DATABASE");
  }

  private static @Nullable Object[] database(Server server, Catalog catalog) {
    Database database = catalog.database();
    return Shape.row(
        database.name(),
        database.id(),
        null,
        server.localTime(catalog.createdAt()),
        Conversions.implicit(SqlType.SYSNAME, SqlType.TINYINT)
            .convert(catalog.option("COMPATIBILITY_LEVEL", server.options().majorVersion() + "0")),
        catalog.isOffline() ? null : database.collation().name(),
        catalog.option("USER_ACCESS", "MULTI_USER"),
        database.readOnly(),
        catalog.isOffline() ? 6 : 0,
        catalog.option("STATE", "ONLINE"),
        database.snapshotAllowed() ? 1 : 0,
        database.snapshotAllowed() ? "ON" : "OFF",
        database.readCommittedSnapshot(),
        catalog.option("RECOVERY", "FULL"),
        false,
        catalog.cdcEnabled(),
        catalog.recovery().replicaId(),
        catalog.recovery().groupDatabaseId(),
        catalog.option("DELAYED_DURABILITY", "DISABLED"));
  }

  private static @Nullable Object[] recovery(Catalog catalog) {
    Recovery recovery = catalog.recovery();
    return Shape.row(
        catalog.database().id(),
        recovery.database(),
        recovery.family(),
        null,
        recovery.fork(),
        recovery.firstFork(),
        null);
  }

  private static @Nullable Object[] zone(String name, Instant now) {
    var rules = WindowsZones.zone(name).orElseThrow().getRules();
    return Shape.row(
        name, ClockFunctions.offsetText(rules.getOffset(now)), rules.isDaylightSavings(now));
  }

  private static List<@Nullable Object[]> services(Caller caller) {
    if (!caller.account().has("VIEW SERVER STATE")) {
      throw new SqlError(
          300,
          14,
          1,
          "VIEW SERVER STATE permission was denied on object 'server', database 'master'.");
    }
    return List.of(
        Shape.row("SQL Server (MSSQLSERVER)", 4, "Running"),
        Shape.row("SQL Server Agent (MSSQLSERVER)", 4, "Running"));
  }

  private static List<@Nullable Object[]> principals(Caller caller) {
    Rights rights = caller.rights();
    return caller.catalog().principals().all().stream()
        .filter(
            each ->
                rights.onDatabase("VIEW DEFINITION")
                    || each.fixedRole()
                    || rights.isMember(each.name()))
        .map(
            each ->
                each.role()
                    ? Shape.row(
                        each.name(), each.id(), "R", "DATABASE_ROLE", null, each.fixedRole())
                    : Shape.row(
                        each.name(), each.id(), "S", "SQL_USER", each.defaultSchema(), false))
        .toList();
  }
}

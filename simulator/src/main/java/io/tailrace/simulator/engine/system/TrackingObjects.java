package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.engine.catalog.TrackingSettings;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.ChangeHistory;
import io.tailrace.simulator.storage.ChangeVersions;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views, functions and cleanup procedure of change tracking. */
final class TrackingObjects {
  /** In the order of their codes. */
  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.MINUTES, ChronoUnit.HOURS, ChronoUnit.DAYS);

  private TrackingObjects() {}

  static Map<String, View> views() {
    return Map.of(
        "change_tracking_databases",
        View.of(
            """
            database_id int NOT NULL, is_auto_cleanup_on bit, retention_period int, retention_period_units tinyint,
            retention_period_units_desc nvarchar(60), max_cleanup_version bigint""",
            caller ->
                ServerViews.visibleCatalogs(caller)
                    .flatMap(
                        catalog ->
                            catalog
                                .tracking()
                                .map(settings -> database(catalog, settings))
                                .stream())
                    .toList()),
        "change_tracking_tables",
        View.of(
            """
            object_id int NOT NULL, is_track_columns_updated_on bit NOT NULL, min_valid_version bigint,
            begin_version bigint, cleanup_version bigint""",
            TrackingObjects::tables));
  }

  static Map<String, SystemFunction> functions() {
    return Map.of(
        "CHANGE_TRACKING_CURRENT_VERSION",
        new SystemFunction(
            SqlType.BIGINT,
            "",
            (caller, values) ->
                caller.catalog().tracking().isEmpty()
                    ? null
                    : Long.valueOf(caller.database().changeVersions().head(snapshot(caller)))),
        "CHANGE_TRACKING_MIN_VALID_VERSION",
        SystemFunction.strict(
                SqlType.BIGINT,
                "@table int",
                (caller, values) ->
                    minValidVersion(caller, caller.database().table((int) values[0])))
            .withoutConversions(),
        "CHANGE_TRACKING_IS_COLUMN_IN_MASK",
        new SystemFunction(
            SqlType.INT,
            "@column int, @mask varbinary(4100)",
            (caller, values) -> {
              throw SqlError.notImplemented("CHANGE_TRACKING_IS_COLUMN_IN_MASK");
            }));
  }

  static Map<String, Procedure> procedures() {
    return Map.of(
        "sp_flush_CT_internal_table_on_demand",
        Procedure.of(
            "@TableToClean nvarchar(776) = NULL, @DeletedRowCount bigint = NULL OUTPUT",
            TrackingObjects::flush));
  }

  private static @Nullable Object[] database(Catalog catalog, TrackingSettings settings) {
    Ddl.Retention retention = settings.retention();
    return Shape.row(
        catalog.database().id(),
        settings.autoCleanup(),
        retention.period(),
        UNITS.indexOf(retention.unit()) + 1,
        retention.unit().name(),
        catalog.database().changeVersions().expired(ChangeVersions.LATEST));
  }

  private static List<@Nullable Object[]> tables(Caller caller) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : caller.visibleTables()) {
      ChangeHistory history = table.changeHistory();
      if (history != null) {
        rows.add(
            Shape.row(
                table.objectId(),
                false,
                minValidVersion(caller, table),
                history.beginVersion(),
                history.cleanupVersion(snapshot(caller))));
      }
    }
    return rows;
  }

  private static @Nullable Long minValidVersion(Caller caller, @Nullable Table table) {
    ChangeHistory history =
        table != null && caller.rights().onTable("VIEW CHANGE TRACKING", table)
            ? table.changeHistory()
            : null;
    return history == null ? null : Long.valueOf(history.minValidVersion(snapshot(caller)));
  }

  private static long snapshot(Caller caller) {
    return caller.work().transaction().versionedSnapshot(caller.database());
  }

  /** Removes what has expired. It makes nothing expire. */
  private static void flush(Caller caller, Arguments arguments) {
    if (!caller.rights().isOwner()) {
      throw Caller.notPermitted();
    }
    caller.requireWritable();
    String name = arguments.text("@tabletoclean");
    Collection<Table> tables = caller.database().tables();
    if (name != null) {
      Table table =
          Name.parse(name)
              .flatMap(caller::table)
              .orElseThrow(() -> new SqlError(208, "Invalid object name '" + name + "'."));
      if (table.changeHistory() == null) {
        throw Queries.notTracked(22105, table);
      }
      tables = List.of(table);
    }
    List<ChangeHistory> histories =
        tables.stream().flatMap(table -> Stream.ofNullable(table.changeHistory())).toList();
    caller
        .work()
        .atomically(
            transaction ->
                arguments
                    .values()
                    .put(
                        "@deletedrowcount",
                        histories.stream()
                            .mapToLong(history -> history.removeExpired(transaction))
                            .sum()));
  }
}

package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.TrackingSettings;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypeKind;
import java.util.Objects;
import java.util.Optional;

/** Turns change tracking on and off, and knows the DDL that it forbids. */
final class Tracking {
  private Tracking() {}

  static void setForDatabase(Catalog catalog, Ddl.SetDatabaseTracking statement) {
    Optional<TrackingSettings> present = catalog.tracking();
    boolean enabling = Objects.equals(statement.on(), true);
    if (catalog.isSystem()) {
      throw new SqlError(
          5090,
          "Database '%s' is a system database. Change tracking settings cannot be modified for system databases."
              .formatted(catalog.name()));
    }
    if (enabling && present.isPresent()) {
      throw new SqlError(
          5088, "Change tracking is already enabled for database '%s'.".formatted(catalog.name()));
    }
    if (!enabling && present.isEmpty()) {
      throw new SqlError(
          5089,
          "Change tracking is disabled for database '%s'. Change tracking must be enabled on a database to modify change tracking settings."
              .formatted(catalog.name()));
    }
    if (!Objects.equals(statement.on(), false)) {
      TrackingSettings old = present.orElse(TrackingSettings.INITIAL);
      catalog.setTracking(
          new TrackingSettings(
              Objects.requireNonNullElse(statement.retention(), old.retention()),
              Objects.requireNonNullElse(statement.autoCleanup(), old.autoCleanup())));
    } else if (catalog.database().tables().stream().anyMatch(Tracking::isTracked)) {
      throw new SqlError(
          22115,
          "Change tracking is enabled for one or more tables in database '%s'. Disable it on each table before disabling it for the database."
              .formatted(catalog.name()));
    } else {
      catalog.setTracking(null);
    }
  }

  static void setForTable(Site site, Ddl.SetTableTracking statement) {
    Table table = site.alterable(statement.table(), 4902);
    if (statement.on()) {
      requireTrackable(site.caller().server().require(table.database().name()), table);
    } else if (!isTracked(table)) {
      throw Queries.notTracked(4998, table);
    }
    table.setTracked(site.transaction(), statement.on());
  }

  static void checkDrop(Table table, Index index) {
    if (isTracked(table) && index.kind() == Index.Kind.PRIMARY_KEY) {
      throw new SqlError(
          3735,
          "The primary key constraint '%s' on table '%s' cannot be dropped because change tracking is enabled on the table. Change tracking requires a primary key constraint on the table. Disable change tracking before dropping the constraint."
              .formatted(index.name(), table.name()));
    }
  }

  static void checkDisable(Table table, Index index) {
    if (isTracked(table) && (index.clustered() || index.kind() == Index.Kind.PRIMARY_KEY)) {
      throw new SqlError(
          index.clustered() ? 10608 : 10609,
          "The index '%s' on table '%s' cannot be disabled because the table has change tracking enabled."
              .formatted(index.name(), table.name()));
    }
  }

  static void checkSwitch(Table table) {
    if (isTracked(table)) {
      throw new SqlError(
          4900,
          "The ALTER TABLE SWITCH statement failed for table '%s'. It is not possible to switch the partition of a table that has change tracking enabled. Disable change tracking before using ALTER TABLE SWITCH."
              .formatted(table.name()));
    }
  }

  private static void requireTrackable(Catalog catalog, Table table) {
    Index key = table.definition().primaryKey();
    if (catalog.tracking().isEmpty()) {
      throw new SqlError(
          1718,
          "Change tracking must be enabled on database '%s' before it can be enabled on table '%s'."
              .formatted(catalog.name(), table.name()));
    }
    if (isTracked(table)) {
      throw new SqlError(
          4996, "Change tracking is already enabled for table '%s'.".formatted(table.name()));
    }
    if (key == null) {
      throw new SqlError(
          4997,
          "Cannot enable change tracking on table '%s'. Change tracking requires a primary key on the table. Create a primary key on the table before enabling change tracking."
              .formatted(table.name()));
    }
    if (TableDesign.keyIds(key).stream()
        .anyMatch(id -> table.definition().column(id).type().kind() == TypeKind.ROWVERSION)) {
      throw new SqlError(
          4999,
          "Cannot enable change tracking on table '%s'. Its primary key has a timestamp column."
              .formatted(table.name()));
    }
  }

  private static boolean isTracked(Table table) {
    return table.changeHistory() != null;
  }
}

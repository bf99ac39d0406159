package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.value.SqlError;

/** The checks and errors that several CDC procedures share. */
final class CdcErrors {
  private CdcErrors() {}

  static void requireEnabled(Caller caller) {
    if (!caller.catalog().cdcEnabled()) {
      throw notEnabled(22901, caller);
    }
  }

  static SqlError notEnabled(int number, Caller caller) {
    return new SqlError(
        number,
        "The database '%s' is not enabled for Change Data Capture."
            .formatted(caller.catalog().name()));
  }

  static void requireSysadmin(Caller caller) {
    if (!caller.account().sysadmin()) {
      throw notSysadmin();
    }
  }

  static SqlError notSysadmin() {
    return new SqlError(
        22902,
        "Caller is not authorized to initiate the requested action. Sysadmin privileges are required.");
  }

  static void requireOwnerOfEnabled(Caller caller) {
    if (!caller.rights().isOwner()) {
      throw new SqlError(
          22904,
          "Caller is not authorized to initiate the requested action. DBO privileges are required.");
    }
    requireEnabled(caller);
  }

  static String required(Arguments arguments, String name) {
    String value = arguments.text(name);
    if (value == null || value.isBlank()) {
      throw new SqlError(22963, "Parameter '" + name + "' cannot be null or empty.");
    }
    return value.stripTrailing();
  }

  static Table source(Caller caller, Arguments arguments) {
    String schema = required(arguments, "@source_schema");
    String name = required(arguments, "@source_name");
    Table table = caller.database().table(schema, name);
    if (table == null || table.isView()) {
      throw new SqlError(
          22931,
          "Source table '%s.%s' does not exist in the current database.".formatted(schema, name));
    }
    return table;
  }

  static SqlError notTracked(Table table) {
    return new SqlError(
        22985,
        "Change data capture has not been enabled for source table '"
            + table.qualifiedName()
            + "'.");
  }

  static SqlError noInstance(String name) {
    return new SqlError(22981, "Object '" + name + "' does not exist or access is denied.");
  }

  static long positive(long value, int number, String parameter) {
    if (value <= 0) {
      throw new SqlError(number, "The value of " + parameter + " must be greater than 0.");
    }
    return value;
  }
}

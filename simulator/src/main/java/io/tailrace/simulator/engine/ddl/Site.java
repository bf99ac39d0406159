package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.capture.Capture;
import io.tailrace.simulator.capture.TrackedTable;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.query.Surroundings;
import io.tailrace.simulator.storage.LockMode;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a DDL statement runs. */
public record Site(
    Caller caller, Surroundings surroundings, TemporaryTables temporary, Capture capture) {
  Transaction transaction() {
    return caller.work().transaction();
  }

  /** The same site in the database of a name. */
  Site at(Name name) {
    String database = name.database();
    if (database == null || TemporaryTables.isTemporary(name)) {
      return this;
    }
    return new Site(caller.in(caller.server().require(database)), surroundings, temporary, capture);
  }

  Optional<Table> find(Name name) {
    return TemporaryTables.isTemporary(name) ? temporary.find(name.object()) : caller.table(name);
  }

  /** Locks a table for a change. A missing one and a forbidden one give the same error. */
  Table alterable(Name name, int errorNumber) {
    Table table =
        find(name).filter(this::mayAlter).orElseThrow(() -> cannotFind(name, errorNumber));
    if (table.isView()) {
      throw SqlError.notImplemented("DDL on a view other than ALTER VIEW and DROP VIEW");
    }
    caller.requireWritable();
    transaction().lock(table, LockMode.SCHEMA_MODIFICATION);
    return table;
  }

  boolean mayAlter(Table table) {
    return table.kind() != Table.Kind.PERMANENT || caller.rights().onTable("ALTER", table);
  }

  TrackedTable tracked(Table table) {
    return capture.tracked(caller, table);
  }

  /** The schema in which a new object goes. */
  Schema schemaFor(@Nullable String given) {
    String name = given == null ? caller.rights().user().defaultSchema() : given;
    Schema schema = caller.database().schema(name);
    if (schema == null
        || Set.of("sys", "INFORMATION_SCHEMA").contains(schema.name())
        || !caller.rights().onSchema("ALTER", schema)) {
      throw new SqlError(
          2760,
          "The specified schema name \"%s\" either does not exist or you do not have permission to use it."
              .formatted(name));
    }
    caller.requireWritable();
    return schema;
  }

  static SqlError cannotFind(Name name, int errorNumber) {
    return new SqlError(
        errorNumber,
        "Cannot find the object \""
            + name
            + "\" because it does not exist or you do not have permissions.");
  }
}

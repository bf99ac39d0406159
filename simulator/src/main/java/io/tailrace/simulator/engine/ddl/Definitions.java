package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.engine.catalog.AliasType;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.SchemaModule;
import io.tailrace.simulator.engine.security.Securable;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Runs the DDL that works inside one database. */
public final class Definitions {
  private Definitions() {}

  /** The text goes into the DDL history of a tracked table. */
  public static void run(Site site, Ddl statement, String text) {
    if (statement instanceof Ddl.CreateTable create) {
      Tables.create(site.at(create.name()), create);
    } else if (statement instanceof Ddl.AddToTable add) {
      new TableAlteration(site, add.table(), 4902).add(add, text);
    } else if (statement instanceof Ddl.AlterColumn alter) {
      new TableAlteration(site, alter.table(), 4902).alterColumn(alter.column(), text);
    } else if (statement instanceof Ddl.SetMask mask) {
      new TableAlteration(site, mask.table(), 4902).setMask(mask, text);
    } else if (statement instanceof Ddl.SetTableTracking tracking) {
      Tracking.setForTable(site.at(tracking.table()), tracking);
    } else if (statement instanceof Ddl.DefineView view) {
      Views.define(site, view);
    } else if (statement instanceof Ddl.CreateFunction create) {
      new Policies(site).createFunction(create);
    } else if (statement instanceof Ddl.CreatePolicy create) {
      new Policies(site).create(create);
    } else if (statement instanceof Ddl.AlterPolicy alter) {
      new Policies(site).alter(alter);
    } else if (statement instanceof Ddl.DropFromTable drop) {
      new TableAlteration(site, drop.table(), 4902).drop(drop.dropped(), text);
    } else if (statement instanceof Ddl.CreateIndex create) {
      new TableAlteration(site, create.table(), 1088).createIndex(create.index());
    } else if (statement instanceof Ddl.AlterIndex alter) {
      new TableAlteration(site, alter.table(), 1088).alterIndex(alter);
    } else if (statement instanceof Ddl.DropIndex drop) {
      if (!drop.ifExists() || site.at(drop.table()).find(drop.table()).isPresent()) {
        new TableAlteration(site, drop.table(), 3701).dropIndex(drop.index(), drop.ifExists());
      }
    } else if (statement instanceof Ddl.Truncate truncate) {
      Tables.truncate(site.at(truncate.table()), truncate.table());
    } else if (statement instanceof Ddl.SwitchTable move) {
      Tables.switchRows(site.at(move.table()), move, text);
    } else if (statement instanceof Ddl.TransferObject transfer) {
      Table table = site.alterable(transfer.object(), 15151);
      table
          .database()
          .renameTable(site.transaction(), table, site.schemaFor(transfer.schema()), table.name());
    } else if (statement instanceof Ddl.CreateSchema create) {
      site.caller().requireOnDatabase("CREATE SCHEMA");
      site.caller().requireWritable();
      site.caller().database().createSchema(site.transaction(), create.name());
    } else if (statement instanceof Ddl.CreateType create) {
      createType(site, create);
    } else if (statement instanceof Ddl.Drop drop) {
      for (Name name : drop.names()) {
        if (!drop(site.at(name), drop.kind(), name) && !drop.ifExists()) {
          throw cannotDrop(
              drop.kind().name().toLowerCase(Locale.ROOT).replace('_', ' '), name.toString());
        }
      }
    } else {
      throw new IllegalArgumentException("Not a statement inside a database: " + text);
    }
  }

  private static void createType(Site site, Ddl.CreateType create) {
    site.caller().requireOnDatabase("CREATE TYPE");
    Catalog catalog = site.caller().catalog();
    Schema schema = site.schemaFor(create.name().schema());
    String name = create.name().object();
    if (catalog.aliasType(schema.name(), name).isPresent()
        || SqlType.named(name, List.of(), 1).isPresent()) {
      throw new SqlError(
          219,
          "The type '"
              + create.name()
              + "' already exists, or you do not have permission to create it.");
    }
    int id = catalog.aliasTypes().stream().mapToInt(AliasType::id).max().orElseThrow() + 1;
    catalog.addAliasType(
        site.transaction(),
        new AliasType(id, schema, name, catalog.type(create.base()), create.nullable()));
  }

  /** Returns false if there is no such object that the caller may drop. */
  private static boolean drop(Site site, Ddl.ObjectKind kind, Name name) {
    Caller caller = site.caller();
    if (kind == Ddl.ObjectKind.TABLE || kind == Ddl.ObjectKind.VIEW) {
      Optional<Table> table = site.find(name).filter(site::mayAlter);
      if (table.isPresent() && table.get().isView() != (kind == Ddl.ObjectKind.VIEW)) {
        throw new SqlError(
            3705,
            "Cannot use DROP %s with '%s' because it is another kind of object."
                .formatted(kind, name));
      }
      table.ifPresent(found -> Tables.drop(site, found));
      return table.isPresent();
    }
    if (kind == Ddl.ObjectKind.FUNCTION) {
      return new Policies(site).drop(SchemaModule.InlineFunction.class, name);
    }
    if (kind == Ddl.ObjectKind.SECURITY_POLICY) {
      return new Policies(site).drop(SchemaModule.Policy.class, name);
    }
    if (kind == Ddl.ObjectKind.TYPE) {
      Optional<AliasType> type = caller.catalog().aliasType(name.schema(), name.object());
      type.ifPresent(found -> dropType(site, found));
      return type.isPresent();
    }
    if (caller.database().schema(name.object()) == null) {
      return false;
    }
    Schema schema = site.schemaFor(name.object());
    if (schema.id() == 1) {
      throw new SqlError(15150, "Cannot drop the schema 'dbo'.");
    }
    caller.database().dropSchema(site.transaction(), schema);
    caller
        .catalog()
        .changePrincipals(
            site.transaction(), principals -> principals.forget(Securable.schema(schema.id())));
    return true;
  }

  private static void dropType(Site site, AliasType type) {
    site.schemaFor(type.schema().name());
    for (Table table : site.caller().database().tables()) {
      if (table.definition().columns().stream()
          .anyMatch(column -> type.qualifiedName().equals(column.aliasType()))) {
        throw new SqlError(
            3732,
            "Cannot drop type '%s' because it is being referenced by object '%s'."
                .formatted(type.qualifiedName(), table.name()));
      }
    }
    site.caller().catalog().dropAliasType(site.transaction(), type);
  }

  static SqlError cannotDrop(String kind, String name) {
    return new SqlError(
        3701,
        11,
        5,
        "Cannot drop the %s '%s', because it does not exist or you do not have permission."
            .formatted(kind, name));
  }
}

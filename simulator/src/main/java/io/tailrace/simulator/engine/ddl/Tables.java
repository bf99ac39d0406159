package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.LockMode;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Scan;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableWriter;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Creates, empties and drops whole tables. */
public final class Tables {
  private Tables() {}

  static void create(Site site, Ddl.CreateTable statement) {
    Table table = create(site, statement.name(), design -> design.add(statement.elements()));
    var foreignKeys = TableDesign.only(Ddl.ForeignKeyDefinition.class, statement.elements());
    // A real server passes over the foreign keys of a temporary table too.
    if (!foreignKeys.isEmpty() && table.kind() == Table.Kind.PERMANENT) {
      TableDesign design = TableDesign.of(site, table);
      foreignKeys.forEach(key -> design.addForeignKey(table, key));
      Queries.alter(site.surroundings(), table, design.definition(), false);
    }
  }

  /** The table of SELECT INTO. */
  public static Table createInto(Site site, Name name, List<Column> columns) {
    return create(site.at(name), name, design -> columns.forEach(design::addColumn));
  }

  private static Table create(Site site, Name name, Consumer<TableDesign> fill) {
    if (name.object().startsWith("##")) {
      throw SqlError.notImplemented("global temporary tables");
    }
    boolean temporary = TemporaryTables.isTemporary(name);
    if (!temporary) {
      site.caller().requireOnDatabase("CREATE TABLE");
    }
    Schema schema = temporary ? null : site.schemaFor(name.schema());
    if (schema != null && site.caller().database().table(schema.name(), name.object()) != null) {
      throw Constraints.nameTaken(name.object());
    }
    TableDesign design = new TableDesign(site, schema, name.object(), TableDesign.EMPTY);
    fill.accept(design);
    if (schema != null) {
      return site.caller()
          .database()
          .createTable(site.transaction(), schema, name.object(), design.definition());
    }
    Table table = unlisted(site, site.transaction(), Table.Kind.TEMPORARY, name.object(), design);
    site.temporary().add(site.transaction(), table);
    return table;
  }

  public static Table createVariable(Site site, Statement.DeclareTable statement) {
    TableDesign design =
        new TableDesign(site, null, statement.name(), TableDesign.EMPTY).add(statement.elements());
    Transaction own = site.caller().work().client().begin();
    Table table = unlisted(site, own, Table.Kind.VARIABLE, statement.name(), design);
    own.commit();
    return table;
  }

  private static Table unlisted(
      Site site, Transaction transaction, Table.Kind kind, String name, TableDesign design) {
    Database tempdb = site.caller().server().require("tempdb").database();
    return tempdb.createPrivateTable(transaction, kind, name, design.definition());
  }

  static void drop(Site site, Table table) {
    site.caller().requireWritable();
    site.transaction().lock(table, LockMode.SCHEMA_MODIFICATION);
    if (!Constraints.referring(table).isEmpty()) {
      throw new SqlError(
          3726,
          "Could not drop object '%s' because it is referenced by a FOREIGN KEY constraint."
              .formatted(table.qualifiedName()));
    }
    site.tracked(table).dropping();
    table.database().dropTable(site.transaction(), table);
  }

  static void truncate(Site site, Name name) {
    Table table = site.alterable(name, 4701);
    site.tracked(table).checkTruncate();
    if (!Constraints.referring(table).isEmpty()) {
      throw new SqlError(
          4712,
          "Cannot truncate table '"
              + name
              + "' because it is being referenced by a FOREIGN KEY constraint.");
    }
    table.truncate(site.transaction());
  }

  /** Moves all rows to an empty table of the same shape. Capture sees none of it. */
  static void switchRows(Site site, Ddl.SwitchTable statement, String text) {
    Table source = site.alterable(statement.table(), 4902);
    Table target = site.alterable(statement.target(), 1088);
    Tracking.checkSwitch(source);
    Tracking.checkSwitch(target);
    if (target.rowCount() > 0) {
      throw new SqlError(
          4905,
          "ALTER TABLE SWITCH statement failed. The target table '"
              + statement.target()
              + "' must be empty.");
    }
    if (!shape(source).equals(shape(target))) {
      throw new SqlError(
          4944, "ALTER TABLE SWITCH statement failed because the tables' columns differ.");
    }
    Transaction transaction = site.transaction();
    Set<Integer> captured = target.capturedColumnIds();
    target.setCapturedColumnIds(transaction, Set.of());
    TableWriter writer = transaction.write(target, Set.of());
    Scan scan = transaction.read(source, Set.of()).scan();
    for (Row row = scan.next(); row != null; row = scan.next()) {
      writer.insert(row.values());
    }
    writer.finish();
    target.setCapturedColumnIds(transaction, captured);
    Long lastIdentity = source.lastIdentity();
    source.truncate(transaction);
    source.reseed(lastIdentity);
    site.tracked(source).switched(text);
    site.tracked(target).switched(text);
  }

  private static List<ResultColumn> shape(Table table) {
    return table.definition().columns().stream()
        .map(column -> new ResultColumn(column.name(), column.type(), column.nullable()))
        .toList();
  }
}

package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;

/** Creates and alters views. A view is listed as a table is, with columns but no rows. */
final class Views {
  private Views() {}

  static void define(Site site, Ddl.DefineView statement) {
    Name name = statement.name();
    Caller caller = site.caller();
    Table view = caller.table(name).orElse(null);
    if (view == null && !statement.mayCreate()) {
      throw new SqlError(208, 16, 6, "Invalid object name '" + name + "'.");
    } else if (view == null) {
      caller.requireOnDatabase("CREATE VIEW");
    } else if (!statement.mayAlter()) {
      throw Constraints.nameTaken(name.object());
    } else if (!view.isView()) {
      throw new SqlError(
          2010,
          "Cannot perform alter on '" + name + "' because it is an incompatible object type.");
    }
    Schema schema = site.schemaFor(view == null ? name.schema() : view.schema().name());
    TableDefinition definition =
        TableDefinition.of(
            columns(
                caller,
                statement,
                Queries.describeView(site.surroundings(), schema, statement.query())),
            List.of());
    if (view == null) {
      view = caller.database().createTable(site.transaction(), schema, name.object(), definition);
    }
    view.defineAsView(site.transaction(), definition, statement.query());
  }

  private static List<Column> columns(
      Caller caller, Ddl.DefineView statement, List<ResultColumn> results) {
    List<String> names = statement.columns();
    if (!names.isEmpty() && names.size() != results.size()) {
      throw new SqlError(
          results.size() > names.size() ? 8158 : 8159,
          "The column list of '" + statement.name() + "' does not match its query.");
    }
    List<Column> columns = new ArrayList<>();
    for (ResultColumn result : results) {
      String name = names.isEmpty() ? result.name() : names.get(columns.size());
      if (name.isEmpty()) {
        throw new SqlError(
            4511,
            "Create View or Function failed because no column name was specified for column %d."
                .formatted(columns.size() + 1));
      }
      if (columns.stream().anyMatch(other -> caller.sameName(other.name(), name))) {
        throw new SqlError(
            4506,
            "Column name '%s' in view or function '%s' is specified more than once."
                .formatted(name, statement.name()));
      }
      columns.add(Column.of(columns.size() + 1, name, result.type().asColumn(), result.nullable()));
    }
    return columns;
  }
}

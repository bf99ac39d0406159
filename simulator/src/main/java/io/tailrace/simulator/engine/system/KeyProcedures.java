package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The ODBC catalog procedures that list keys and indexes. Their table names are no patterns. */
final class KeyProcedures {
  private static final String ONE_TABLE =
      "@table_name sysname, @table_owner sysname = NULL, @table_qualifier sysname = NULL";
  private static final Shape PRIMARY_KEYS =
      new Shape(TableProcedures.TABLE + "COLUMN_NAME sysname, KEY_SEQ smallint, PK_NAME sysname");
  private static final Shape STATISTICS =
      new Shape(
          TableProcedures.TABLE
              + """
              NON_UNIQUE smallint, INDEX_QUALIFIER sysname, INDEX_NAME sysname, TYPE smallint,
              SEQ_IN_INDEX smallint, COLUMN_NAME sysname, COLLATION char(1), CARDINALITY int,
              PAGES int, FILTER_CONDITION varchar(128)""");
  private static final int TABLE_ITSELF = 0;
  private static final int CLUSTERED = 1;
  private static final int NONCLUSTERED = 3;

  private KeyProcedures() {}

  static Map<String, Procedure> procedures() {
    Procedure statistics =
        Procedure.of(
            ONE_TABLE
                + ", @index_name sysname = '%', @is_unique char(1) = 'N', @accuracy char(1) = 'Q'",
            KeyProcedures::statistics);
    return Map.of(
        "sp_pkeys", Procedure.of(ONE_TABLE, KeyProcedures::primaryKeys),
        "sp_statistics", statistics,
        "sp_statistics_100", statistics);
  }

  private static List<Table> tables(Caller caller, Arguments arguments) {
    List<Table> tables = new TableSearch(caller, arguments, false).tables("@table");
    return arguments.text("@table_name") == null ? List.of() : tables;
  }

  private static void primaryKeys(Caller caller, Arguments arguments) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : tables(caller, arguments)) {
      Index index = table.definition().primaryKey();
      for (int place = 0; index != null && place < index.keys().size(); place++) {
        rows.add(
            Shape.row(
                caller.catalog().name(),
                table.schema().name(),
                table.name(),
                table.definition().column(index.keys().get(place).columnId()).name(),
                place + 1,
                index.name()));
      }
    }
    caller.work().result(PRIMARY_KEYS.columns(caller.catalog().collation()), rows);
  }

  private static void statistics(Caller caller, Arguments arguments) {
    Predicate<String> named =
        new TableSearch(caller, arguments, true).matcher(arguments.text("@index_name"));
    boolean onlyUnique = "Y".equalsIgnoreCase(arguments.text("@is_unique"));
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : tables(caller, arguments)) {
      rows.add(tableRow(caller, table));
      table.definition().indexes().stream()
          .filter(index -> named.test(index.name()) && (index.unique() || !onlyUnique))
          .sorted(
              Comparator.comparing((Index index) -> !index.unique())
                  .thenComparing(index -> !index.clustered())
                  .thenComparing(Index::name, caller.catalog().collation()::compare))
          .forEach(
              index -> {
                for (int place = 0; place < index.keys().size(); place++) {
                  rows.add(keyRow(caller, table, index, place));
                }
              });
    }
    caller.work().result(STATISTICS.columns(caller.catalog().collation()), rows);
  }

  private static @Nullable Object[] tableRow(Caller caller, Table table) {
    return Shape.row(
        caller.catalog().name(),
        table.schema().name(),
        table.name(),
        null,
        null,
        null,
        TABLE_ITSELF,
        null,
        null,
        null,
        (int) table.rowCount(),
        null,
        null);
  }

  private static @Nullable Object[] keyRow(Caller caller, Table table, Index index, int place) {
    Index.Key key = index.keys().get(place);
    String filter = index.filterText();
    return Shape.row(
        caller.catalog().name(),
        table.schema().name(),
        table.name(),
        index.unique() ? 0 : 1,
        table.name(),
        index.name(),
        index.clustered() ? CLUSTERED : NONCLUSTERED,
        place + 1,
        table.definition().column(key.columnId()).name(),
        key.descending() ? "D" : "A",
        index.clustered() ? (int) table.rowCount() : null,
        null,
        filter == null ? null : filter.substring(0, Math.min(filter.length(), 128)));
  }
}

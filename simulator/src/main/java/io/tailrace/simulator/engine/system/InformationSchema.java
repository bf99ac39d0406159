package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.TypeFacts;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ISO views. */
final class InformationSchema {
  private static final String TABLE =
      "TABLE_CATALOG sysname, TABLE_SCHEMA sysname, TABLE_NAME sysname NOT NULL,";

  private InformationSchema() {}

  static Map<String, View> views() {
    return Map.of(
        "TABLES",
        View.of(
            TABLE + "TABLE_TYPE varchar(10)",
            caller ->
                caller.visibleTables().stream()
                    .map(
                        table ->
                            Shape.row(
                                caller.catalog().name(),
                                table.schema().name(),
                                table.name(),
                                table.isView() ? "VIEW" : "BASE TABLE"))
                    .toList()),
        "COLUMNS",
        View.of(
            TABLE
                + """
                COLUMN_NAME sysname, ORDINAL_POSITION int, COLUMN_DEFAULT nvarchar(4000),
                IS_NULLABLE varchar(3), DATA_TYPE sysname, CHARACTER_MAXIMUM_LENGTH int,
                NUMERIC_PRECISION tinyint, NUMERIC_PRECISION_RADIX smallint, NUMERIC_SCALE int,
                DATETIME_PRECISION smallint, COLLATION_NAME sysname""",
            InformationSchema::columns));
  }

  private static List<@Nullable Object[]> columns(Caller caller) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : caller.visibleTables()) {
      int position = 0;
      for (Column column : table.definition().columns()) {
        TypeFacts facts = TypeFacts.of(column.type());
        Column.Default value = column.defaultValue();
        position++;
        rows.add(
            Shape.row(
                caller.catalog().name(),
                table.schema().name(),
                table.name(),
                column.name(),
                position,
                value == null ? null : value.text(),
                column.nullable() ? "YES" : "NO",
                column.type().kind().sqlName(),
                facts.characters(),
                facts.precision(),
                facts.radix(),
                facts.scale(),
                facts.timePrecision(),
                ColumnViews.collationName(column.type())));
      }
    }
    return rows;
  }
}

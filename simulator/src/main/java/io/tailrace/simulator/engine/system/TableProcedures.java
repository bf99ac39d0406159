package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.AliasType;
import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.value.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The ODBC catalog procedures that list tables and columns. Drivers read them by position. */
final class TableProcedures {
  static final String TABLE = "TABLE_QUALIFIER sysname, TABLE_OWNER sysname, TABLE_NAME sysname, ";
  private static final Shape TABLES =
      new Shape(TABLE + "TABLE_TYPE varchar(32), REMARKS varchar(254)");
  private static final Shape COLUMNS =
      new Shape(
          TABLE
              + """
              COLUMN_NAME sysname, DATA_TYPE smallint, TYPE_NAME sysname, PRECISION int, LENGTH int,
              SCALE smallint, RADIX smallint, NULLABLE smallint, REMARKS varchar(254),
              COLUMN_DEF nvarchar(4000), SQL_DATA_TYPE smallint, SQL_DATETIME_SUB smallint,
              CHAR_OCTET_LENGTH int, ORDINAL_POSITION int, IS_NULLABLE varchar(254),
              SS_IS_SPARSE smallint, SS_IS_COLUMN_SET smallint, SS_IS_COMPUTED smallint,
              SS_IS_IDENTITY smallint, SS_UDT_CATALOG_NAME sysname, SS_UDT_SCHEMA_NAME sysname,
              SS_UDT_ASSEMBLY_TYPE_NAME nvarchar(max), SS_XML_SCHEMACOLLECTION_CATALOG_NAME sysname,
              SS_XML_SCHEMACOLLECTION_SCHEMA_NAME sysname, SS_XML_SCHEMACOLLECTION_NAME sysname,
              SS_DATA_TYPE tinyint""");

  private TableProcedures() {}

  static Map<String, Procedure> procedures() {
    return Map.of(
        "sp_tables",
        Procedure.of(
            """
            @table_name nvarchar(384) = NULL, @table_owner nvarchar(384) = NULL,
            @table_qualifier sysname = NULL, @table_type varchar(100) = NULL, @fUsePattern bit = 1""",
            TableProcedures::tables),
        "sp_columns_100",
        Procedure.of(
            """
            @table_name nvarchar(384), @table_owner nvarchar(384) = NULL,
            @table_qualifier sysname = NULL, @column_name nvarchar(384) = NULL, @NameScope int = 0,
            @ODBCVer int = 2, @fUsePattern bit = 1""",
            TableProcedures::columns));
  }

  private static TableSearch search(Caller caller, Arguments arguments) {
    return new TableSearch(caller, arguments, arguments.number("@fusepattern", 1) == 1);
  }

  private static void tables(Caller caller, Arguments arguments) {
    String types = arguments.text("@table_type");

    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : search(caller, arguments).tables("@table")) {
      String type = table.isView() ? "VIEW" : "TABLE";
      if (types == null || types.contains("'" + type + "'")) {
        rows.add(
            Shape.row(caller.catalog().name(), table.schema().name(), table.name(), type, null));
      }
    }
    caller.work().result(TABLES.columns(caller.catalog().collation()), rows);
  }

  private static void columns(Caller caller, Arguments arguments) {
    TableSearch search = search(caller, arguments);
    Predicate<String> wanted = search.matcher(arguments.text("@column_name"));
    int version = (int) arguments.number("@odbcver", 2);
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : search.tables("@table")) {
      int position = 0;
      for (Column column : table.definition().columns()) {
        position++;
        if (wanted.test(column.name())) {
          rows.add(row(caller, table, column, position, new OdbcType(column.type(), version)));
        }
      }
    }
    caller.work().result(COLUMNS.columns(caller.catalog().collation()), rows);
  }

  private static @Nullable Object[] row(
      Caller caller, Table table, Column column, int position, OdbcType type) {
    Column.Default value = column.defaultValue();
    boolean clr = column.type().kind().isClr();
    return Shape.row(
        caller.catalog().name(),
        table.schema().name(),
        table.name(),
        column.name(),
        type.code(),
        typeName(caller, column),
        type.precision(),
        type.length(),
        type.scale(),
        type.radix(),
        column.nullable() ? 1 : 0,
        null,
        value == null ? null : value.text(),
        type.generalCode(),
        type.subcode(),
        type.octetLength(),
        position,
        column.nullable() ? "YES" : "NO",
        column.is(Column.Trait.SPARSE) ? 1 : 0,
        column.is(Column.Trait.COLUMN_SET) ? 1 : 0,
        column.computed() != null ? 1 : 0,
        column.identity() != null ? 1 : 0,
        clr ? caller.catalog().name() : null,
        clr ? "sys" : null,
        null,
        null,
        null,
        null,
        type.legacyCode(column.nullable()));
  }

  private static String typeName(Caller caller, Column column) {
    TypeKind kind = column.type().kind();
    boolean decimal = kind == TypeKind.DECIMAL || kind == TypeKind.NUMERIC;
    String identity = decimal ? "() identity" : " identity";
    return caller.catalog().aliasTypes().stream()
        .filter(alias -> alias.qualifiedName().equals(column.aliasType()))
        .map(AliasType::name)
        .findFirst()
        .orElse(kind.sqlName() + (column.identity() == null ? "" : identity));
  }
}

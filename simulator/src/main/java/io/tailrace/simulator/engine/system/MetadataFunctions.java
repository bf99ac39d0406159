package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.AliasType;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that turn ids into names and names into ids. */
final class MetadataFunctions {
  private static final String OBJECT = "@id int, @database int = NULL";

  private MetadataFunctions() {}

  static Map<String, SystemFunction> functions() {
    Map<String, SystemFunction> functions = new HashMap<>();
    functions.put("DB_ID", id("@name sysname = NULL", MetadataFunctions::databaseId));
    functions.put(
        "DB_NAME",
        name("@id int = NULL", (caller, values) -> catalog(caller, values[0]).map(Catalog::name)));
    functions.put("SCHEMA_ID", id("@name sysname = NULL", MetadataFunctions::schemaId));
    functions.put("SCHEMA_NAME", name("@id int = NULL", MetadataFunctions::schemaName));
    functions.put(
        "OBJECT_NAME",
        name(OBJECT, (caller, values) -> object(caller, values).map(SchemaObject::name)));
    functions.put(
        "OBJECT_SCHEMA_NAME",
        name(
            OBJECT,
            (caller, values) ->
                object(caller, values).map(object -> object.table().schema().name())));
    functions.put("TYPE_NAME", name("@id int", MetadataFunctions::typeName));
    functions.put("TYPE_ID", id("@name nvarchar(776)", MetadataFunctions::typeId));
    functions.put("COL_NAME", name("@table int, @column int", MetadataFunctions::columnName));
    functions.put(
        "COL_LENGTH",
        id(
            "@table nvarchar(776), @column sysname",
            (caller, values) ->
                column(table(caller, values[0]), values[1])
                    .map(column -> column.type().maxLength())));
    functions.put(
        "COLUMNPROPERTY",
        id("@table int, @column sysname, @property sysname", MetadataFunctions::columnProperty));
    functions.put(
        "OBJECTPROPERTY", id("@id int, @property sysname", MetadataFunctions::objectProperty));
    functions.put(
        "IDENT_CURRENT",
        new SystemFunction(
            SqlType.numeric(38, 0),
            "@table nvarchar(776)",
            (caller, values) ->
                table(caller, values[0]).flatMap(MetadataFunctions::identity).orElse(null)));
    return functions;
  }

  private static SystemFunction id(
      String parameters, BiFunction<Caller, @Nullable Object[], Optional<Integer>> find) {
    return new SystemFunction(
        SqlType.INT, parameters, (caller, values) -> find.apply(caller, values).orElse(null));
  }

  private static SystemFunction name(
      String parameters, BiFunction<Caller, @Nullable Object[], Optional<String>> find) {
    return new SystemFunction(
        SqlType.SYSNAME, parameters, (caller, values) -> find.apply(caller, values).orElse(null));
  }

  private static Optional<Integer> databaseId(Caller caller, @Nullable Object[] values) {
    return (values[0] == null
            ? Optional.of(caller.catalog())
            : caller.server().find((String) values[0]))
        .map(catalog -> catalog.database().id());
  }

  private static Optional<Catalog> catalog(Caller caller, @Nullable Object id) {
    return id == null ? Optional.of(caller.catalog()) : caller.server().find((int) id);
  }

  private static Optional<Integer> schemaId(Caller caller, @Nullable Object[] values) {
    String name = values[0] == null ? caller.rights().user().defaultSchema() : (String) values[0];
    return Optional.ofNullable(caller.database().schema(name)).map(Schema::id);
  }

  private static Optional<String> schemaName(Caller caller, @Nullable Object[] values) {
    if (values[0] == null) {
      return Optional.of(caller.rights().user().defaultSchema());
    }
    return caller.database().schemas().stream()
        .filter(schema -> values[0].equals(schema.id()))
        .map(Schema::name)
        .findAny();
  }

  private static Optional<SchemaObject> object(Caller caller, @Nullable Object[] values) {
    return catalog(caller, values[1])
        .filter(catalog -> values[0] != null && catalog.rights(caller.account()).isPresent())
        .flatMap(catalog -> SchemaObject.find(caller.in(catalog), (int) values[0]));
  }

  private static Optional<String> typeName(Caller caller, @Nullable Object[] values) {
    return ColumnViews.types(caller).stream()
        .filter(type -> Objects.equals(values[0], type.id()))
        .map(AliasType::name)
        .findAny();
  }

  private static Optional<Integer> typeId(Caller caller, @Nullable Object[] values) {
    Name name = Name.parse(String.valueOf(values[0])).orElse(Name.of(""));
    return caller
        .catalog()
        .aliasType(name.schema(), name.object())
        .map(AliasType::id)
        .or(() -> SqlType.named(name.object(), List.of(), 1).map(type -> type.kind().userTypeId()));
  }

  private static Optional<String> columnName(Caller caller, @Nullable Object[] values) {
    return table(caller, values[0]).stream()
        .flatMap(table -> table.definition().columns().stream())
        .filter(column -> Objects.equals(values[1], column.id()))
        .map(Column::name)
        .findAny();
  }

  private static Optional<Integer> columnProperty(Caller caller, @Nullable Object[] values) {
    return column(table(caller, values[0]), values[1])
        .map(
            column ->
                switch (ServerFunctions.key(values[2])) {
                  case "allowsnull" -> column.nullable() ? 1 : 0;
                  case "columnid" -> column.id();
                  case "iscomputed" -> column.computed() == null ? 0 : 1;
                  case "isdeterministic" -> lacks(column, Column.Trait.NONDETERMINISTIC);
                  case "isprecise" -> lacks(column, Column.Trait.IMPRECISE);
                  case "isidentity" -> column.identity() == null ? 0 : 1;
                  case "issparse" -> column.is(Column.Trait.SPARSE) ? 1 : 0;
                  case "ishidden" -> column.is(Column.Trait.HIDDEN) ? 1 : 0;
                  case "iscolumnset" -> column.is(Column.Trait.COLUMN_SET) ? 1 : 0;
                  default -> throw SqlError.notImplemented("the column property " + values[2]);
                });
  }

  /** Null for a column that is not computed. */
  private static @Nullable Integer lacks(Column column, Column.Trait trait) {
    return column.computed() == null ? null : Integer.valueOf(column.is(trait) ? 0 : 1);
  }

  private static Optional<Integer> objectProperty(Caller caller, @Nullable Object[] values) {
    return table(caller, values[0])
        .map(
            table ->
                switch (ServerFunctions.key(values[1])) {
                  case "istable", "isusertable" -> !table.isView();
                  case "isview" -> table.isView();
                  case "ismsshipped" -> SchemaObject.isShipped(caller, table);
                  case "tablehasprimarykey" -> table.definition().primaryKey() != null;
                  case "tablehasclustindex" -> table.definition().clusteredIndex() != null;
                  case "tablehasidentity" -> identity(table).isPresent();
                  default -> throw SqlError.notImplemented("the object property " + values[1]);
                })
        .map(yes -> yes ? 1 : 0);
  }

  private static Optional<BigDecimal> identity(Table table) {
    return table.definition().columns().stream()
        .flatMap(column -> Stream.ofNullable(column.identity()))
        .findAny()
        .map(
            identity ->
                BigDecimal.valueOf(
                    Objects.requireNonNullElse(table.lastIdentity(), identity.seed())));
  }

  /** By id or by name. */
  private static Optional<Table> table(Caller caller, @Nullable Object reference) {
    if (reference instanceof Integer id) {
      return Optional.ofNullable(caller.database().table(id)).filter(caller.rights()::sees);
    }
    return Optional.ofNullable((String) reference)
        .flatMap(Name::parse)
        .flatMap(
            name ->
                caller
                    .at(name)
                    .flatMap(inside -> inside.table(name).filter(inside.rights()::sees)));
  }

  private static Optional<Column> column(Optional<Table> table, @Nullable Object name) {
    return table
        .filter(found -> name != null)
        .map(
            found -> found.definition().column(String.valueOf(name), found.database().collation()));
  }
}

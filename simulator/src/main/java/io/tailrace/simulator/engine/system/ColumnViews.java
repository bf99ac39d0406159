package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.AliasType;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.CatalogText;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Variant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of columns and types. */
final class ColumnViews {
  private static final String COLUMNS =
      """
      object_id int NOT NULL, name sysname, column_id int NOT NULL, system_type_id tinyint NOT NULL,
      user_type_id int NOT NULL, max_length smallint NOT NULL, precision tinyint NOT NULL,
      scale tinyint NOT NULL, collation_name sysname, is_nullable bit, is_ansi_padded bit NOT NULL,
      is_rowguidcol bit NOT NULL, is_identity bit NOT NULL, is_computed bit NOT NULL,
      is_filestream bit NOT NULL, is_replicated bit, default_object_id int NOT NULL, is_sparse bit,
      is_column_set bit, generated_always_type tinyint, encryption_type int, is_hidden bit,
      is_masked bit NOT NULL""";
  private static final List<AliasType> SYSTEM_TYPES =
      Arrays.stream(TypeKind.values())
          .filter(kind -> kind != TypeKind.NULL)
          .map(
              kind ->
                  new AliasType(
                      kind.userTypeId(),
                      AliasType.SYSNAME.schema(),
                      kind.sqlName(),
                      largest(kind),
                      kind != TypeKind.ROWVERSION))
          .sorted(Comparator.comparingInt(AliasType::id))
          .toList();

  /** The values that a view has beside those of sys.columns. */
  @FunctionalInterface
  private interface More {
    @Nullable Object[] of(Caller caller, Table table, Column column);
  }

  private ColumnViews() {}

  static Map<String, View> views() {
    return Map.of(
        "columns",
        columns("", column -> true, (caller, table, column) -> Shape.row()),
        "computed_columns",
        columns(
            ", definition nvarchar(max), is_persisted bit NOT NULL",
            column -> column.computed() != null,
            (caller, table, column) ->
                Shape.row(definition(caller, table, column), column.is(Column.Trait.PERSISTED))),
        "identity_columns",
        columns(
            ", seed_value sql_variant, increment_value sql_variant, last_value sql_variant",
            column -> column.identity() != null,
            (caller, table, column) -> {
              Column.Identity identity = Objects.requireNonNull(column.identity());
              return Shape.row(
                  variant(identity.seed()),
                  variant(identity.increment()),
                  variant(table.lastIdentity()));
            }),
        "types",
        View.of(
            """
            name sysname NOT NULL, system_type_id tinyint NOT NULL, user_type_id int NOT NULL,
            schema_id int NOT NULL, principal_id int, max_length smallint NOT NULL,
            precision tinyint NOT NULL, scale tinyint NOT NULL, collation_name sysname, is_nullable bit,
            is_user_defined bit NOT NULL, is_assembly_type bit NOT NULL, default_object_id int NOT NULL,
            rule_object_id int NOT NULL, is_table_type bit NOT NULL""",
            caller -> types(caller).stream().map(type -> row(caller, type)).toList()));
  }

  /** The system types and the alias types. */
  static List<AliasType> types(Caller caller) {
    return Stream.concat(SYSTEM_TYPES.stream(), caller.catalog().aliasTypes().stream()).toList();
  }

  static @Nullable String collationName(SqlType type) {
    return type.kind().isText() ? type.collation().name() : null;
  }

  private static View columns(String moreColumns, Predicate<Column> listed, More more) {
    return View.ofTables(
        COLUMNS + moreColumns,
        (caller, tables) -> {
          List<@Nullable Object[]> rows = new ArrayList<>();
          for (Table table : tables) {
            for (Column column : table.definition().columns()) {
              if (listed.test(column)) {
                rows.add(
                    Stream.concat(
                            Arrays.stream(row(caller, table, column)),
                            Arrays.stream(more.of(caller, table, column)))
                        .toArray());
              }
            }
          }
          return rows;
        });
  }

  private static @Nullable Object[] row(Caller caller, Table table, Column column) {
    SqlType type = column.type();
    Column.Default value = column.defaultValue();
    int generated = column.is(Column.Trait.ROW_START) ? 1 : column.is(Column.Trait.ROW_END) ? 2 : 0;
    return Shape.row(
        table.objectId(),
        column.name(),
        column.id(),
        type.kind().systemTypeId(),
        caller.catalog().userTypeId(column),
        type.kind().isLegacyLarge()
            ? caller.catalog().textInRow(table).orElse(type.maxLength())
            : type.maxLength(),
        type.precision(),
        type.scale(),
        collationName(type),
        column.nullable(),
        type.kind().isText() || type.kind().isBinary(),
        column.is(Column.Trait.ROW_GUID),
        column.identity() != null,
        column.computed() != null,
        false,
        table.capturedColumnIds().contains(column.id()),
        value == null ? 0 : value.objectId(),
        column.is(Column.Trait.SPARSE),
        column.is(Column.Trait.COLUMN_SET),
        generated,
        null,
        column.is(Column.Trait.HIDDEN),
        column.is(Column.Trait.MASKED));
  }

  private static @Nullable Object[] row(Caller caller, AliasType alias) {
    SqlType type = alias.base().withCollation(caller.catalog().collation());
    return Shape.row(
        alias.name(),
        type.kind().systemTypeId(),
        alias.id(),
        alias.schema().id(),
        null,
        type.maxLength(),
        type.precision(),
        type.scale(),
        collationName(type),
        alias.nullable(),
        alias.id() > AliasType.SYSNAME.id(),
        type.kind().isClr(),
        0,
        0,
        false);
  }

  private static @Nullable String definition(Caller caller, Table table, Column column) {
    boolean shown =
        caller.rights().onTable("VIEW DEFINITION", table)
            || caller.rights().onTable("ALTER", table);
    return shown ? CatalogText.of(Objects.requireNonNull(column.computed())) : null;
  }

  private static SqlType largest(TypeKind kind) {
    return switch (kind) {
      case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY ->
          SqlType.sized(kind, Types.lengthLimit(kind));
      case DECIMAL, NUMERIC -> SqlType.exact(kind, 38, 38);
      default -> SqlType.of(kind);
    };
  }

  private static @Nullable Variant variant(@Nullable Long value) {
    return value == null ? null : new Variant(SqlType.BIGINT, value);
  }
}

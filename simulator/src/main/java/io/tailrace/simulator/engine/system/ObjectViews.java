package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.ForeignKey;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The views of schemas, tables and constraints. */
final class ObjectViews {
  private ObjectViews() {}

  static Map<String, View> views() {
    return Map.of(
        "schemas",
        View.of(
            "name sysname NOT NULL, schema_id int NOT NULL, principal_id int",
            caller ->
                caller.database().schemas().stream()
                    .map(schema -> Shape.row(schema.name(), schema.id(), 1))
                    .toList()),
        "objects",
        View.of(
            SchemaObject.COLUMNS,
            caller -> SchemaObject.visible(caller).map(object -> object.row(caller)).toList()),
        "views",
        objects(
            "V ", "is_replicated bit, is_tracked_by_cdc bit", object -> Shape.row(false, false)),
        "tables",
        objects(
            "U ",
            """
            max_column_id_used int NOT NULL, is_replicated bit, is_tracked_by_cdc bit, is_filetable bit,
            is_memory_optimized bit, temporal_type tinyint, is_external bit""",
            object -> {
              boolean tracked = !object.table().capturedColumnIds().isEmpty();
              return Shape.row(
                  object.table().definition().lastColumnId(),
                  tracked,
                  tracked,
                  false,
                  false,
                  0,
                  false);
            }),
        "key_constraints",
        objects(
            "PK|UQ",
            "unique_index_id int",
            object ->
                Shape.row(
                    part(object, TableDefinition::indexes, index -> index.objectId() == object.id())
                        .id())),
        "check_constraints",
        objects(
            "C ",
            "definition nvarchar(max)",
            object ->
                Shape.row(
                    part(object, TableDefinition::checks, check -> check.objectId() == object.id())
                        .text())),
        "default_constraints",
        objects(
            "D ",
            "parent_column_id int NOT NULL, definition nvarchar(max)",
            ObjectViews::defaultValue),
        "foreign_keys",
        objects(
            "F ",
            "referenced_object_id int, delete_referential_action tinyint, update_referential_action tinyint",
            object -> {
              ForeignKey key =
                  part(
                      object, TableDefinition::foreignKeys, each -> each.objectId() == object.id());
              return Shape.row(
                  key.referencedObjectId(), code(key.onDelete()), code(key.onUpdate()));
            }));
  }

  private static View objects(
      String types, String moreColumns, Function<SchemaObject, @Nullable Object[]> more) {
    return View.of(
        SchemaObject.COLUMNS + "," + moreColumns,
        caller ->
            SchemaObject.visible(caller)
                .filter(object -> types.contains(object.type()))
                .map(object -> object.row(caller, more.apply(object)))
                .toList());
  }

  private static <T> T part(
      SchemaObject object, Function<TableDefinition, List<T>> parts, Predicate<T> wanted) {
    return parts.apply(object.table().definition()).stream()
        .filter(wanted)
        .findAny()
        .orElseThrow(
            () ->
                new SqlError(
                    601, 12, 1, "Could not continue scan with NOLOCK due to data movement."));
  }

  private static @Nullable Object[] defaultValue(SchemaObject object) {
    Column column =
        part(
            object,
            TableDefinition::columns,
            each -> each.defaultValue() != null && each.defaultValue().objectId() == object.id());
    return Shape.row(column.id(), Objects.requireNonNull(column.defaultValue()).text());
  }

  private static int code(ForeignKey.Action action) {
    return switch (action) {
      case NO_ACTION -> 0;
      case CASCADE -> 1;
      case SET_NULL -> 2;
      case SET_DEFAULT -> 3;
    };
  }
}

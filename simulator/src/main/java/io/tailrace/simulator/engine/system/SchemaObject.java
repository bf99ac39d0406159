package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.ddl.Constraints;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row of sys.objects: a table, a view, or a constraint of a table. */
public record SchemaObject(Table table, int id, String name, String type, String description) {
  static final String COLUMNS =
      """
      name sysname NOT NULL, object_id int NOT NULL, principal_id int, schema_id int NOT NULL,
      parent_object_id int NOT NULL, type char(2), type_desc nvarchar(60), create_date datetime NOT NULL,
      modify_date datetime NOT NULL, is_ms_shipped bit NOT NULL, is_published bit NOT NULL,
      is_schema_published bit NOT NULL""";

  static SchemaObject of(Table table) {
    return table.isView()
        ? new SchemaObject(table, table.objectId(), table.name(), "V ", "VIEW")
        : new SchemaObject(table, table.objectId(), table.name(), "U ", "USER_TABLE");
  }

  static Stream<SchemaObject> visible(Caller caller) {
    return caller.visibleTables().stream()
        .flatMap(
            table ->
                Stream.concat(
                    Stream.of(of(table)),
                    Constraints.of(table.definition()).stream()
                        .map(
                            each ->
                                new SchemaObject(
                                    table,
                                    each.objectId(),
                                    each.name(),
                                    each.type(),
                                    each.description()))));
  }

  static Optional<SchemaObject> find(Caller caller, int id) {
    Table table = caller.database().table(id);
    return table == null
        ? visible(caller).filter(object -> object.id == id).findAny()
        : Optional.of(table).filter(caller.rights()::sees).map(SchemaObject::of);
  }

  public static Optional<SchemaObject> find(Caller caller, Name name) {
    Optional<Table> table = caller.table(name);
    if (table.isPresent()) {
      return table.filter(caller.rights()::sees).map(SchemaObject::of);
    }
    String schema =
        Objects.requireNonNullElse(name.schema(), caller.rights().user().defaultSchema());
    return visible(caller)
        .filter(
            object ->
                caller.sameName(object.name, name.object())
                    && caller.sameName(object.table.schema().name(), schema))
        .findAny();
  }

  static boolean isShipped(Caller caller, Table table) {
    return caller.catalog().cdcEnabled() && table.schema().name().equals("cdc");
  }

  /** The values of {@link #COLUMNS}, and then those of a view that has more. */
  @Nullable Object[] row(Caller caller, @Nullable Object... more) {
    @Nullable Object[] common =
        Shape.row(
            name,
            id,
            null,
            table.schema().id(),
            id == table.objectId() ? 0 : table.objectId(),
            type,
            description,
            caller.server().localTime(table.createdAt()),
            caller.server().localTime(table.modifiedAt()),
            isShipped(caller, table),
            false,
            false);
    return Stream.concat(Arrays.stream(common), Arrays.stream(more)).toArray();
  }
}

package io.tailrace.core.select;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Warning;
import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.TableName;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why a table is not selected, or cannot be replicated as it is selected. */
final class SelectionMessages {
  private SelectionMessages() {}

  static TailraceException collision(Selected flow, String rival) {
    return new TailraceException(
        ErrorCode.NAME_COLLISION,
        "The destination folder %s of %s collides with that of %s."
            .formatted(flow.destination().folder(), flow.source(), rival),
        "Give it its own destination_table"
            + (flow.source().database().isEmpty()
                ? "."
                : ", or set destination_catalog: \"{source_catalog}\"."));
  }

  static TailraceException emptySchema(ObjectSpec item, String database) {
    if (item.methods().contains(ReplicationMethod.CDC)) {
      return new TailraceException(
          ErrorCode.CDC_NOT_ENABLED,
          "Schema %s of database %s has no selected table with CDC that this login can read."
              .formatted(item.sourceSchema(), database),
          "Check the name and exclude_tables. 'tailrace init' writes the script that enables CDC on its tables, with sys.sp_cdc_enable_table, and has the GRANT SELECT for each.");
    }
    return new TailraceException(
        ErrorCode.METHOD_UNAVAILABLE,
        "Schema %s of database %s has no selected table that this login can read by %s."
            .formatted(item.sourceSchema(), database, words(item)),
        "Check the name and exclude_tables. 'tailrace init' lists the methods that are open to each table.");
  }

  static TailraceException view(TableName view) {
    return new TailraceException(
        ErrorCode.METHOD_UNAVAILABLE,
        "%s is a view, which has neither CDC nor change tracking.".formatted(view),
        "Set replication_method: FULL_TABLE, or name a cursor in query_based_connector_config.cursor_columns.");
  }

  static Warning leftOut(VisibleTable table, ObjectSpec item) {
    TableName name = table.name();
    ReplicationMethod method =
        Stream.of(ReplicationMethod.CDC, ReplicationMethod.CHANGE_TRACKING)
            .filter(table::offers)
            .findFirst()
            .orElse(ReplicationMethod.FULL_TABLE);
    return new Warning(
        null,
        "TABLE_LEFT_OUT",
        "%s cannot be read by %s, so it is left out. Name it in exclude_tables, or add to objects: - table: {%ssource_schema: %s, source_table: %s, table_configuration: {replication_method: %s}}"
            .formatted(
                name,
                words(item),
                name.database().isEmpty()
                    ? ""
                    : "source_catalog: %s, destination_catalog: %1$s, "
                        .formatted(quoted(name.database())),
                quoted(name.schema()),
                quoted(name.table()),
                method));
  }

  private static String words(ObjectSpec item) {
    return item.methods().stream().map(ReplicationMethod::name).collect(Collectors.joining(" or "));
  }

  private static String quoted(String name) {
    return name.matches("[A-Za-z_]\\w*") && !name.equalsIgnoreCase("null")
        ? name
        : "'" + ("[" + name.replace("]", "]]") + "]").replace("'", "''").replace("${", "$${") + "'";
  }
}

package io.tailrace.sqlserver.direct;

import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.spi.Origin;
import java.time.Instant;
import java.util.Objects;

/**
 * How far a cursor has come.
 *
 * @param keysComparedAt when the table's keys were last compared with the source's, or it was
 *     loaded
 * @param column the id and the type of the column that the value is of
 * @param value empty text before the first
 */
record CursorState(Instant keysComparedAt, String column, String value) {
  static String describe(SourceColumn column) {
    return column.id() + " " + column.type();
  }

  static CursorState of(Origin origin) {
    String[] parts = Objects.requireNonNull(origin.state()).split(";", 3);
    return new CursorState(Instant.parse(parts[0]), parts[1], parts[2]);
  }

  String state() {
    return keysComparedAt + ";" + column + ";" + value;
  }
}

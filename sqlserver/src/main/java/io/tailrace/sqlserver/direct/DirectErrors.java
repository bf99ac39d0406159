package io.tailrace.sqlserver.direct;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.sqlserver.CaptureAdmin;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.List;
import java.util.stream.Collectors;

/** The reasons for which change tracking or a cursor cannot serve a table. */
final class DirectErrors {
  private DirectErrors() {}

  static TailraceException notFound(TableName table, ServerInfo server, boolean loaded) {
    String grant =
        server.seesEverything()
            ? ""
            : " If it does exist, ask a DBA to run: "
                + CaptureAdmin.grantSelect(table, server.user());
    return new TailraceException(
        ErrorCode.TABLE_NOT_FOUND,
        "%s does not exist in %s%s."
            .formatted(
                table,
                server.database(),
                server.seesEverything() ? "" : ", or the login may not see it"),
        (loaded
                ? "Its Delta table is kept. If it was dropped, take it out of the pipeline."
                : "Check its name.")
            + grant);
  }

  static TailraceException notTracked(TableName table, ServerInfo server) {
    return new TailraceException(
        ErrorCode.METHOD_UNAVAILABLE,
        "Change tracking is not enabled on %s.".formatted(table),
        "It needs a primary key. Ask a DBA to run: %s %s%s"
            .formatted(
                CaptureAdmin.trackDatabase(),
                CaptureAdmin.trackTable(table),
                server.seesEverything()
                    ? ""
                    : " " + CaptureAdmin.grantTracking(table, server.user())));
  }

  static TailraceException onSecondary(TableName table) {
    return new TailraceException(
        ErrorCode.METHOD_UNAVAILABLE,
        "%s is on a read-only replica, where change tracking cannot be read.".formatted(table),
        "Connect to the primary: take applicationIntent=ReadOnly out of connection.url.");
  }

  static TailraceException notThePrimaryKey(TableName table, List<String> primaryKey) {
    return new TailraceException(
        ErrorCode.KEY_INVALID,
        "Change tracking knows the rows of %s only by its primary key %s."
            .formatted(table, primaryKey),
        "Remove primary_keys, and select those columns.");
  }

  static TailraceException cursorNeedsKey(TableName table) {
    return new TailraceException(
        ErrorCode.KEY_INVALID,
        "%s has no key, so the rows that its cursor finds cannot be matched with the stored ones."
            .formatted(table),
        "Name a unique key in primary_keys, or use APPEND_ONLY or replication_method: FULL_TABLE.");
  }

  static TailraceException noCursor(TableName table) {
    return new TailraceException(
        ErrorCode.CONFIGURATION_CHANGED,
        "%s was loaded by a cursor, and cursor_columns is no longer set.".formatted(table),
        "Set it again, or run with --full-refresh=%s.".formatted(table));
  }

  static TailraceException cursorNotFound(TableDescription table, String column) {
    return new TailraceException(
        ErrorCode.COLUMN_NOT_FOUND,
        "%s has no column %s.".formatted(table.name(), column),
        "Correct cursor_columns. The columns are %s."
            .formatted(
                table.columns().stream()
                    .map(SourceColumn::name)
                    .collect(Collectors.joining(", "))));
  }

  static TailraceException cursorUnusable(TableName table, SourceColumn column, String why) {
    return new TailraceException(
        ErrorCode.COLUMN_UNSUPPORTED,
        "Column %s of %s cannot be the cursor: %s.".formatted(column.name(), table, why),
        "Name a selected rowversion, time or number in cursor_columns.");
  }
}

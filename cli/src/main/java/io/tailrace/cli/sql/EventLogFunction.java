package io.tailrace.cli.sql;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Event;
import io.tailrace.core.rows.Values;
import io.tailrace.delta.EventTable;
import java.sql.SQLException;
import org.duckdb.DuckDBAppender;

/** The table function {@code event_log('<pipeline id>')}. */
final class EventLogFunction {
  static final String NAME = "event_log";

  private static final String COLUMNS =
      """
      id varchar, sequence bigint, "timestamp" timestamptz, level varchar, event_type varchar,
      message varchar, pipeline_id varchar, update_id varchar, flow_name varchar, error varchar,
      details varchar\
      """;

  private EventLogFunction() {}

  static void define(DuckDb database, String pipelineId, EventTable log, Cancellation cancellation)
      throws SQLException {
    try (DuckDBAppender rows = database.newCopy("events", COLUMNS)) {
      log.read(
          event -> {
            cancellation.check();
            append(rows, event);
          });
    }
    // The id picks the table, so that a wrong one fails even when no event passes the filter.
    database.execute(
        """
        CREATE MACRO %1$s(pipeline) AS TABLE
        SELECT id, sequence, "timestamp", level, event_type, message,
          struct_pack(pipeline_id, update_id, flow_name) AS origin, error, details
        FROM query_table(CASE WHEN pipeline = %2$s THEN '%3$s.events'
          ELSE error(concat('this file defines the pipeline ', %4$s, ', not ''', pipeline, '''.')) END)
        ORDER BY sequence
        """
            .formatted(
                NAME, DuckDb.text(pipelineId), DuckDb.COPIES, DuckDb.text("'" + pipelineId + "'")));
  }

  private static void append(DuckDBAppender rows, Event event) {
    try {
      rows.beginRow()
          .append(event.id())
          .append(event.sequence())
          .appendEpochMicros(Values.micros(event.timestamp()))
          .append(event.level().name())
          .append(event.eventType())
          .append(event.message())
          .append(event.pipelineId())
          .append(event.updateId())
          .append(event.flowName())
          .append(event.error())
          .append(event.details())
          .endRow();
    } catch (SQLException e) {
      throw new IllegalStateException("DuckDB did not take an event", e);
    }
  }
}

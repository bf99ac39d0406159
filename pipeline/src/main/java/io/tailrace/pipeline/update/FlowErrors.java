package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.select.Selected;
import io.tailrace.core.time.Durations;
import io.tailrace.sqlserver.CaptureAdmin;
import io.tailrace.sqlserver.ServerInfo;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** The reasons for which an update, or one table in it, cannot go on. */
public final class FlowErrors {
  private FlowErrors() {}

  static TailraceException updateRunning(PipelineSpec pipeline) {
    return new TailraceException(
        ErrorCode.UPDATE_RUNNING,
        "An update of %s is running, so this trigger was skipped.".formatted(pipeline.name()),
        "Wait for it to end, or pass --skip-if-running."
            + (pipeline.storage().matches("(?is)(s3|abfs)\\w*://.*")
                ? " If it was killed, its lease lapses within 60 s."
                : ""));
  }

  public static TailraceException databaseNotTracked(ServerInfo server) {
    return new TailraceException(
        ErrorCode.CDC_NOT_ENABLED,
        "CDC is not enabled on the database %s.".formatted(server.database()),
        "Check databaseName in connection.url, or ask a DBA to run in it: EXEC sys.sp_cdc_enable_db;");
  }

  static TailraceException restoredMeanwhile(ServerInfo server) {
    return new TailraceException(
        ErrorCode.SOURCE_FAILED,
        "The database %s was restored or failed over during the update."
            .formatted(server.database()),
        "Run again: the next update tells which tables need a full refresh.");
  }

  static TailraceException notInPipeline(String name, List<Selected> flows) {
    return new TailraceException(
        ErrorCode.INVALID_USAGE,
        "%s is no source table of this update.".formatted(name),
        "Name one as SCHEMA.TABLE, such as %s."
            .formatted(
                flows.stream()
                    .map(flow -> flow.source().toString())
                    .distinct()
                    .limit(5)
                    .collect(Collectors.joining(", "))));
  }

  static TailraceException noProgress(Duration cap, String heldBy) {
    return new TailraceException(
        ErrorCode.NO_PROGRESS,
        "The update reached its max_runtime of %s with nothing saved. It was held by %s."
            .formatted(Durations.format(cap), heldBy),
        "Look for blocking or a slow link on the server, or raise smart_closure.max_runtime.");
  }

  static TailraceException notFound(Flow flow, ServerInfo server) {
    String checkName =
        server.seesEverything()
            ? "Check its name, and databaseName in connection.url."
            : "Check its name, or ask a DBA to run: "
                + CaptureAdmin.grantSelect(flow.source(), server.user());
    return new TailraceException(
        ErrorCode.TABLE_NOT_FOUND,
        "%s does not exist in %s%s."
            .formatted(
                flow.source(),
                server.database(),
                server.seesEverything() ? "" : ", or the login may not see it"),
        flow.stored.isEmpty()
            ? checkName
            : ("Its Delta table is kept. If it was dropped, take it out of the pipeline, as with"
                    + " exclude_tables; if it comes back, run with --full-refresh=%s.")
                .formatted(flow.source()));
  }

  static TailraceException notReadable(TableName table, ServerInfo server) {
    return new TailraceException(
        ErrorCode.PERMISSION_MISSING,
        "The login may not read the changes of %s.".formatted(table),
        "Ask a DBA to add it to the capture instance's gating role, if there is one, and to run: "
            + CaptureAdmin.grantSelect(table, server.user()));
  }

  static TailraceException notTracked(Flow flow, TableName table) {
    return new TailraceException(
        ErrorCode.CDC_NOT_ENABLED,
        "CDC is not enabled on %s.".formatted(table),
        "Ask a DBA to run: "
            + CaptureAdmin.enableTable(table)
            + (flow.stored.isEmpty()
                ? ""
                : " Then run with --full-refresh=%s.".formatted(flow.source())));
  }

  static TailraceException recreated(Flow flow) {
    return new TailraceException(
        ErrorCode.TABLE_RECREATED,
        "%s is no longer the table that was replicated: it was created again, or its name passed to another."
            .formatted(flow.source()),
        refresh(flow));
  }

  static TailraceException instanceReplaced(Flow flow, String old, CaptureInstance now) {
    return new TailraceException(
        ErrorCode.CAPTURE_INSTANCE_REPLACED,
        "The capture instance %s of %s was disabled, and the present one, %s, lacks the changes in between."
            .formatted(old, flow.source(), now.name()),
        refresh(flow));
  }

  static TailraceException offsetChanged(Flow flow) {
    return new TailraceException(
        ErrorCode.SNAPSHOT_NOT_EXACT,
        "The server's UTC offset changed just after the snapshot of %s, which has no key."
            .formatted(flow.source()),
        "Set connection.time_zone. " + refresh(flow));
  }

  static TailraceException keylessOnReplica(Flow flow) {
    return new TailraceException(
        ErrorCode.KEY_INVALID,
        "%s has no key, and on a read-only replica its snapshot cannot be matched with its changes."
            .formatted(flow.source()),
        "Take its snapshot from the primary, or name a unique key in primary_keys.");
  }

  static TailraceException zoneUnknown(Flow flow) {
    return new TailraceException(
        ErrorCode.TIME_ZONE_UNKNOWN,
        "%s stores commit times, and this server does not tell its time zone."
            .formatted(flow.destination()),
        "Set connection.time_zone to the zone of the server's clock, such as Europe/Lisbon.");
  }

  static TailraceException foreign(Flow flow, String what) {
    return new TailraceException(
        ErrorCode.FOREIGN_TABLE,
        "The folder %s holds %s.".formatted(flow.destination().folder(), what),
        "Give %s another destination_table, or move that folder away.".formatted(flow.source()));
  }

  static TailraceException altered(Flow flow) {
    return new TailraceException(
        ErrorCode.TABLE_UNSUPPORTED,
        "Another program changed the columns of %s.".formatted(flow.destination()),
        "Undo that change, or remove the table's folder to load it anew.");
  }

  static TailraceException contested(Flow flow) {
    return new TailraceException(
        ErrorCode.STORAGE_FAILED,
        "Another program keeps committing to %s first.".formatted(flow.destination()),
        "Stop that writer, then run again.");
  }

  static TailraceException keepsChanging(Flow flow, SchemaDrift surprise) {
    return new TailraceException(
        ErrorCode.SOURCE_FAILED,
        "%s is not as the catalog shows it: %s".formatted(flow.source(), surprise.getMessage()),
        "If its schema is being changed, run again afterwards. Otherwise check the login's grants.",
        surprise);
  }

  private static String refresh(Flow flow) {
    return "Run with --full-refresh=%s.".formatted(flow.source());
  }
}

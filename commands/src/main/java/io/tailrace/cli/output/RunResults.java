package io.tailrace.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.update.UpdateReport;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The result of an update, for people and as JSON. */
public final class RunResults {
  private RunResults() {}

  public static String summary(UpdateReport report) {
    String outcome =
        String.format(
            Locale.ROOT,
            "%s (reason=%s): %,d %s read%s.",
            report.state(),
            report.reason(),
            report.rows(),
            report.rows() == 1 ? "row" : "rows",
            report.finalizedUntil().map(time -> ", complete up to " + time).orElse(""));
    if (report.tables().isEmpty()) {
      return outcome;
    }
    List<List<String>> rows = report.tables().stream().map(RunResults::cells).toList();
    TextTable table =
        new TextTable(
            List.of("table", "state", "rows read", "version"), rows, column -> column >= 2);
    return table.heading()
        + rows.stream().map(table::line).collect(Collectors.joining())
        + "\n"
        + outcome;
  }

  private static List<String> cells(TableReport table) {
    return List.of(
        table.destination().toString(),
        table.state().toString(),
        String.format(Locale.ROOT, "%,d", table.rows()),
        table.version().isPresent() ? Long.toString(table.version().getAsLong()) : "-");
  }

  public static String json(UpdateReport report) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("state", report.state().name())
            .put("reason", report.reason().toString())
            .put("caught_up", report.caughtUp())
            .put("update_id", report.updateId())
            .put("updates", report.updates())
            .put("rows", report.rows())
            .put("finalized_until", report.finalizedUntil().map(Instant::toString).orElse(null));
    ObjectNode tables = json.putObject("tables");
    for (TableReport table : report.tables()) {
      ObjectNode entry =
          tables
              .putObject(table.destination().toString())
              .put("state", table.state().toString())
              .put("source", table.source().toString())
              .put("method", table.method().name())
              .put("rows", table.rows())
              .put("position", table.position().map(commit -> commit.lsn().toString()).orElse(null))
              .putNull("version");
      table.version().ifPresent(version -> entry.put("version", version));
      table.error().ifPresent(error -> addError(entry, error));
    }
    report.error().ifPresent(error -> addError(json, error));
    return json.toString();
  }

  /** For an update that did not start. It has the same keys, so that a script needs one reader. */
  public static String json(TailraceException error) {
    boolean skipped = error.code() == ErrorCode.UPDATE_RUNNING;
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("state", skipped ? "SKIPPED" : "FAILED")
            .put("reason", skipped ? "skipped" : "failed")
            .put("caught_up", false)
            .putNull("update_id")
            .put("updates", 0)
            .put("rows", 0)
            .putNull("finalized_until");
    json.putObject("tables");
    addError(json, error);
    return json.toString();
  }

  public static String errorJson(TailraceException error) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    addError(json, error);
    return json.toString();
  }

  static void addError(ObjectNode parent, TailraceException error) {
    parent
        .putObject("error")
        .put("code", error.code().name())
        .put("message", error.problem())
        .put("next_step", error.nextStep());
  }
}

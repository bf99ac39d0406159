package io.tailrace.pipeline.update;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.Words;
import io.tailrace.core.rows.Values;
import io.tailrace.core.spi.Clock;
import io.tailrace.delta.EventTable;
import io.tailrace.pipeline.state.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Words the events of an update, tells the listener at once, and writes them out in groups. */
final class EventLog {
  private final PipelineSpec pipeline;
  private final Clock clock;
  private final EventTable table;
  private final UpdateListener listener;
  private final List<Event> unwritten = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();
  private @Nullable String updateId;
  private long sequence;

  EventLog(PipelineSpec pipeline, Environment seams, UpdateListener listener) {
    this.pipeline = pipeline;
    this.clock = seams.clock();
    this.table = new EventTable(seams.storage(), pipeline.eventLogFolder());
    this.listener = listener;
  }

  /** An object's members, in order, from names and values in turn. */
  static Map<String, @Nullable Object> details(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> details = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      details.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return details;
  }

  void updateStarted(String id, UpdateRequest.Cause cause) {
    updateId = id;
    info(
        "create_update",
        null,
        "Update %s started by %s.".formatted(id, cause),
        details("cause", cause));
  }

  void updateEnded(
      UpdateReport.State state, StopReason reason, Optional<TailraceException> error, long rows) {
    Event.Level level =
        state == UpdateReport.State.FAILED
            ? Event.Level.ERROR
            : reason == StopReason.CAPTURE_STALLED ? Event.Level.WARN : Event.Level.INFO;
    add(
        level,
        "update_progress",
        null,
        "Direct Cdc Extraction has %s (reason=%s)".formatted(state, reason),
        error.orElse(null),
        details("state", state, "reason", reason.toString(), "rows", rows));
  }

  void triggerSkipped(UpdateRequest.Cause cause) {
    info(
        "update_progress",
        null,
        "A trigger (%s) was skipped, because an update is running.".formatted(cause),
        details("state", "SKIPPED", "cause", cause));
  }

  void repaired(Destination table, long keys, long version) {
    info(
        "repair",
        null,
        "%s: %s repaired as version %d.".formatted(table, Words.count(keys, "key"), version),
        details("table", table.toString(), "keys", keys, "version", version));
  }

  void flowFailed(Flow flow, TailraceException failure) {
    add(
        Event.Level.ERROR,
        "flow_progress",
        flow,
        "%s stopped: %s".formatted(flow.destination(), failure.getMessage()),
        failure,
        details("status", "FAILED"));
  }

  /** Gives each warning once in a run. */
  void warn(@Nullable Flow flow, String code, String message) {
    if (warned.add(message)) {
      add(Event.Level.WARN, "warning", flow, message, null, details("code", code));
    }
  }

  void info(
      String type, @Nullable Flow flow, String message, Map<String, @Nullable Object> details) {
    add(Event.Level.INFO, type, flow, message, null, details);
  }

  void flush() {
    if (!unwritten.isEmpty()) {
      table.append(List.copyOf(unwritten));
      unwritten.clear();
    }
  }

  private void add(
      Event.Level level,
      String type,
      @Nullable Flow flow,
      String message,
      @Nullable TailraceException error,
      Map<String, @Nullable Object> details) {
    // Rising by a microsecond at least, so that ordering by either column gives the true order.
    sequence = Math.max(sequence + 1, Values.micros(clock.now()));
    Event event =
        new Event(
            UUID.randomUUID().toString(),
            sequence,
            Values.instant(sequence),
            level,
            type,
            message,
            pipeline.name(),
            updateId,
            flow == null ? null : flow.destination().toString(),
            error == null
                ? null
                : Json.write(
                    details(
                        "code",
                        error.code(),
                        "message",
                        error.problem(),
                        "next_step",
                        error.nextStep())),
            Json.write(Map.of(type, details)));
    unwritten.add(event);
    listener.onEvent(event);
  }
}

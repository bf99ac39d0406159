package io.tailrace.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.pipeline.state.Events;
import java.time.Instant;
import java.util.regex.Pattern;

/** The lines of {@code --log-format json}. Their keys are the event log's columns. */
final class JsonLog {
  private JsonLog() {}

  static ObjectNode line(Event.Level level, String message) {
    return line(Instant.now(), level, message);
  }

  static ObjectNode line(TailraceException error) {
    ObjectNode line = line(Event.Level.ERROR, error.problem());
    RunResults.addError(line, error);
    return line;
  }

  static ObjectNode line(Event event) {
    ObjectNode line =
        line(event.timestamp(), event.level(), event.message())
            .put("event_type", event.eventType());
    line.putObject("origin")
        .put("pipeline_id", event.pipelineId())
        .put("update_id", event.updateId())
        .put("flow_name", event.flowName());
    line.putObject("details").set(event.eventType(), Events.details(event));
    if (event.error() != null) {
      line.set("error", Events.error(event));
    }
    return line;
  }

  /**
   * Jackson leaves the control characters from U+007F on as they are, and a terminal obeys some.
   */
  static String text(ObjectNode line) {
    return Pattern.compile("\\p{Cc}")
        .matcher(line.toString())
        .replaceAll(control -> "\\\\u%04x".formatted((int) control.group().charAt(0)));
  }

  private static ObjectNode line(Instant time, Event.Level level, String message) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("timestamp", time.toString())
        .put("level", level.name())
        .put("message", message);
  }
}

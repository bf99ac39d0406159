package io.tailrace.pipeline.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.event.Event;

/** Reads the JSON in an event. What is not JSON, which only another program writes, is missing. */
public final class Events {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Events() {}

  /** The payload, from under the key that is the event's type. */
  public static JsonNode details(Event event) {
    return parse(event.details()).path(event.eventType());
  }

  public static JsonNode error(Event event) {
    return event.error() == null ? JSON.missingNode() : parse(event.error());
  }

  /** The cause and the next step. */
  public static String errorText(Event event) {
    JsonNode error = error(event);
    return error.path("message").asText() + " " + error.path("next_step").asText();
  }

  /** The rows of a batch or a snapshot. Rows that are only staged count when they are committed. */
  public static long committedRows(Event event) {
    JsonNode details = details(event);
    return details.has("version") ? details.path("rows").asLong() : 0;
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException notOurs) {
      return JSON.missingNode();
    }
  }
}

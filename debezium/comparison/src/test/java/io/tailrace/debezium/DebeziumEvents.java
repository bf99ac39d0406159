package io.tailrace.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns Debezium's events into changes. */
final class DebeziumEvents {
  private DebeziumEvents() {}

  static List<Change> changes(List<JsonNode> events) {
    return events.stream().flatMap(DebeziumEvents::changes).toList();
  }

  private static Stream<Change> changes(JsonNode event) {
    return switch (event.get("op").asText()) {
      case "r" -> Stream.of(change(event, 0, "after"));
      case "d" -> Stream.of(change(event, 1, "before"));
      case "c" -> Stream.of(change(event, 2, "after"));
      case "u" -> Stream.of(change(event, 3, "before"), change(event, 4, "after"));
      default -> throw new AssertionError("An unknown operation: " + event);
    };
  }

  private static String text(String column, JsonNode value) {
    if (value.isNull()) {
      return null;
    }
    // Delta keeps the instant of a datetimeoffset, and not its offset.
    return column.equals("zoned")
        ? OffsetDateTime.parse(value.asText()).toInstant().toString()
        : value.asText();
  }

  private static Change change(JsonNode event, int operation, String image) {
    JsonNode source = event.get("source");
    Map<String, String> values = new TreeMap<>();
    event
        .get(image)
        .properties()
        .forEach(field -> values.put(field.getKey(), text(field.getKey(), field.getValue())));
    return new Change(
        source.get("schema").asText() + "/" + source.get("table").asText(),
        operation,
        operation == 0
            ? ""
            : Change.placeOf(source.get("commit_lsn").asText(), source.get("change_lsn").asText()),
        values);
  }
}

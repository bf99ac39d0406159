package io.tailrace.pipeline.alert;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.pipeline.state.Events;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that needs a person. Its components are the keys that a webhook receives. */
record Alert(String type, String code, @Nullable String table, String message) {
  private static final String FAILURE = "failure";
  private static final Map<String, String> TYPES_BY_WARNING =
      Map.of("CAPTURE_STALLED", "capture-stalled", "RETENTION_NEAR", "retention-near");

  static Optional<Alert> of(Event event) {
    if (event.level() == Event.Level.ERROR) {
      String code = Events.error(event).path("code").asText();
      return Optional.of(new Alert(FAILURE, code, event.flowName(), Events.errorText(event)));
    }
    if (!event.eventType().equals("warning")) {
      return Optional.empty();
    }
    String code = Events.details(event).path("code").asText();
    return Optional.ofNullable(TYPES_BY_WARNING.get(code))
        .map(type -> new Alert(type, code, event.flowName(), event.message()));
  }

  static Alert of(TailraceException error) {
    return new Alert(FAILURE, error.code().name(), null, String.valueOf(error.getMessage()));
  }

  /** What stays the same while one trouble lasts. Its message may not. */
  String subject() {
    return code + " " + table;
  }
}

package io.tailrace.core.event;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that happened in an update. It words itself as an entry of the event log. */
public interface Notice {
  /** The entry's {@code event_type}. */
  String type();

  String message();

  /** The payload, whose members keep their order. */
  Map<String, @Nullable Object> details();

  /** The table that it is about, if it is about one. */
  default @Nullable Destination table() {
    return null;
  }

  default Event.Level level() {
    return Event.Level.INFO;
  }

  default Optional<TailraceException> error() {
    return Optional.empty();
  }

  /** An object's members, in order, from names and values in turn. */
  static Map<String, @Nullable Object> members(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      members.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return members;
  }
}

package io.tailrace.core.event;

import io.tailrace.core.model.Destination;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Something that needs a person's eye. The event log gives each message once in a run. */
public record Warning(@Nullable Destination table, String code, String message) implements Notice {
  @Override
  public String type() {
    return "warning";
  }

  @Override
  public Event.Level level() {
    return Event.Level.WARN;
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members("code", code);
  }
}

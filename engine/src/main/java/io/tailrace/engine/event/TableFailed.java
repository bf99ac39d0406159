package io.tailrace.engine.event;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.event.Notice;
import io.tailrace.core.model.Destination;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table has stopped. The others go on. */
public record TableFailed(Destination table, TailraceException cause) implements Notice {
  @Override
  public String type() {
    return "flow_progress";
  }

  @Override
  public Event.Level level() {
    return Event.Level.ERROR;
  }

  @Override
  public String message() {
    return "%s stopped: %s".formatted(table, cause.getMessage());
  }

  @Override
  public Optional<TailraceException> error() {
    return Optional.of(cause);
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members("status", "FAILED");
  }
}

package io.tailrace.api;

import io.tailrace.core.event.Event;
import java.time.Instant;
import java.util.Optional;

/** One entry of the event log, as it happens. */
public final class PipelineEvent {
  private final Event event;

  PipelineEvent(Event event) {
    this.event = event;
  }

  public String id() {
    return event.id();
  }

  public Instant timestamp() {
    return event.timestamp();
  }

  /** {@code INFO}, {@code WARN} or {@code ERROR}. */
  public String level() {
    return event.level().name();
  }

  /** Such as {@code flow_progress} or {@code update_progress}. */
  public String eventType() {
    return event.eventType();
  }

  public String message() {
    return event.message();
  }

  public Optional<String> updateId() {
    return Optional.ofNullable(event.updateId());
  }

  /** The destination table, if the event is about one. */
  public Optional<String> flowName() {
    return Optional.ofNullable(event.flowName());
  }

  /** JSON text, with the payload under a key equal to the event type. */
  public String details() {
    return event.details();
  }

  @Override
  public String toString() {
    return timestamp() + " " + level() + " " + message();
  }
}

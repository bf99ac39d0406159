package io.tailrace.core.event;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One row of the event log.
 *
 * @param sequence rises from event to event, even when their timestamps are equal
 * @param error JSON text
 * @param details JSON text, with the payload under a key equal to the event type
 */
public record Event(
    String id,
    long sequence,
    Instant timestamp,
    Level level,
    String eventType,
    String message,
    String pipelineId,
    @Nullable String updateId,
    @Nullable String flowName,
    @Nullable String error,
    String details) {
  public enum Level {
    INFO,
    WARN,
    ERROR
  }
}

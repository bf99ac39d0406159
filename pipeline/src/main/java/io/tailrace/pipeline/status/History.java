package io.tailrace.pipeline.status;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.pipeline.state.Events;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Folds the event log, oldest first, into the last updates and what they said of each table. */
final class History implements Consumer<Event> {
  private static final int UPDATES_KEPT = 10;

  private final Deque<UpdateSummary> updates = new ArrayDeque<>();
  private final Map<String, String> snapshotSources = new TreeMap<>();
  private final Map<String, Failure> failures = new TreeMap<>();
  private final int updatesKept;
  private boolean aTableFailed;

  History() {
    this(UPDATES_KEPT);
  }

  History(int updatesKept) {
    this.updatesKept = updatesKept;
  }

  /**
   * Why a table stopped, with no progress since.
   *
   * @param repeated false once an update has ended without it, because it is cured or its table was
   *     left out
   */
  record Failure(TailraceException error, boolean repeated) {}

  /** Newest first. */
  List<UpdateSummary> updates() {
    return List.copyOf(updates);
  }

  /** By destination, the sources of the snapshots that have started and not been committed. */
  Map<String, String> snapshotSources() {
    return snapshotSources;
  }

  Map<String, Failure> failures() {
    return failures;
  }

  @Override
  public void accept(Event event) {
    if (event.updateId() == null) {
      return;
    }
    JsonNode details = Events.details(event);
    if (event.eventType().equals("create_update")) {
      begin(event, event.updateId(), details);
    } else if (event.eventType().equals("update_progress")) {
      end(event, details);
    } else {
      long rows = event.flowName() == null ? 0 : onFlow(event, event.flowName(), details);
      changeUnfinished(last -> last.with(last.state(), event.timestamp(), last.rows() + rows));
    }
  }

  private void begin(Event event, String id, JsonNode details) {
    changeUnfinished(last -> last.with(UpdateSummary.State.KILLED, last.ended(), last.rows()));
    updates.addFirst(
        new UpdateSummary(
            id,
            details.path("cause").asText(),
            event.timestamp(),
            event.timestamp(),
            UpdateSummary.State.UNFINISHED,
            Optional.empty(),
            0,
            Optional.empty()));
    if (updates.size() > updatesKept) {
      updates.removeLast();
    }
    aTableFailed = false;
  }

  private void end(Event event, JsonNode details) {
    Optional<UpdateSummary.State> state =
        named(UpdateSummary.State.values(), details.path("state").asText());
    if (state.isEmpty()) {
      return;
    }
    changeUnfinished(
        last ->
            new UpdateSummary(
                last.id(),
                last.cause(),
                last.started(),
                event.timestamp(),
                state.get(),
                Optional.of(details.path("reason").asText()),
                details.path("rows").asLong(),
                error(event)));
    if (state.get() == UpdateSummary.State.COMPLETED) {
      retireFailures();
    }
  }

  /** Returns the rows that the event committed. */
  private long onFlow(Event event, String flow, JsonNode details) {
    if (event.eventType().equals("flow_progress") && event.error() != null) {
      if (!aTableFailed) {
        // This update has reached the tables, and names all that still fail.
        retireFailures();
        aTableFailed = true;
      }
      error(event).ifPresent(error -> failures.put(flow, new Failure(error, true)));
      return 0;
    }
    switch (event.eventType()) {
      case "flow_definition" ->
          snapshotSources.put(flow, details.path("input_datasets").path(0).asText());
      case "operation_progress" -> {
        if (!details.path("status").asText().equals("COMPLETED")) {
          return 0;
        }
        snapshotSources.remove(flow);
      }
      case "flow_progress" -> {}
      default -> {
        return 0;
      }
    }
    failures.remove(flow);
    return details.path("rows").asLong();
  }

  private void retireFailures() {
    failures.replaceAll((flow, failure) -> new Failure(failure.error(), false));
  }

  private void changeUnfinished(UnaryOperator<UpdateSummary> change) {
    if (!updates.isEmpty() && updates.getFirst().state() == UpdateSummary.State.UNFINISHED) {
      updates.addFirst(change.apply(updates.removeFirst()));
    }
  }

  private static Optional<TailraceException> error(Event event) {
    return Optional.ofNullable(event.error())
        .map(unused -> Events.error(event))
        .map(
            error ->
                new TailraceException(
                    named(ErrorCode.values(), error.path("code").asText())
                        .orElse(ErrorCode.INTERNAL),
                    error.path("message").asText(),
                    error.path("next_step").asText()));
  }

  /** A newer Tailrace may have written a name that this one lacks. */
  private static <T extends Enum<T>> Optional<T> named(T[] values, String name) {
    return Stream.of(values).filter(value -> value.name().equals(name)).findFirst();
  }
}

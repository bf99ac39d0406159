package io.tailrace.engine.coordinator;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.engine.dispatch.Completion;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import io.tailrace.engine.dispatch.Task;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the coordinator waits for: the ends of its tasks, and its next timer. */
final class Agenda {
  private static final Duration NO_TIMER = Duration.ofHours(1);

  private final Dispatcher dispatcher;
  private final Clock clock;
  private final Map<Long, Consumer<Outcome>> handlers = new HashMap<>();
  private final Set<Long> cancelled = new HashSet<>();
  private Optional<Duration> wakeAt = Optional.empty();

  Agenda(Setup setup) {
    this.dispatcher = setup.dispatcher();
    this.clock = setup.clock();
  }

  long submit(Task<?> task, Lane lane, Priority priority, Object owner, Consumer<Outcome> handler) {
    return submit(task, lane, priority, owner, null, handler);
  }

  /** The same for a task that may read that source. */
  long submit(
      Task<?> task,
      Lane lane,
      Priority priority,
      Object owner,
      @Nullable SourceReader source,
      Consumer<Outcome> handler) {
    long id = dispatcher.submit(task, lane, priority, owner, source);
    handlers.put(id, handler);
    return id;
  }

  /** The task's handler is still called, when the task has really ended. */
  void cancel(long id) {
    if (handlers.containsKey(id) && cancelled.add(id)) {
      dispatcher.cancel(id);
    }
  }

  boolean isRunning(long id) {
    return dispatcher.isRunning(id);
  }

  /** Whether no task is left whose result anyone wants. */
  boolean isEmpty() {
    return handlers.size() == cancelled.size();
  }

  /** Whether that tick has come. If not, the next wait ends there at the latest. */
  boolean hasCome(Duration tick) {
    if (clock.ticks().compareTo(tick) >= 0) {
      return true;
    }
    wakeAt = Optional.of(wakeAt.filter(earlier -> earlier.compareTo(tick) < 0).orElse(tick));
    return false;
  }

  /** Waits for a task or the timer, and handles all the tasks that have ended by then. */
  void await(Cancellation cancellation) {
    Duration wait = wakeAt.map(tick -> tick.minus(clock.ticks())).orElse(NO_TIMER);
    wakeAt = Optional.empty();
    dispatcher.next(wait, cancellation).ifPresent(this::handle);
    drain();
  }

  /** Handles the tasks that have ended already. */
  void drain() {
    for (Optional<Completion> next = dispatcher.poll();
        next.isPresent();
        next = dispatcher.poll()) {
      handle(next.get());
    }
  }

  private void handle(Completion completion) {
    cancelled.remove(completion.id());
    // There is none for a call that was given up before the coordinator began.
    Optional.ofNullable(handlers.remove(completion.id()))
        .ifPresent(handler -> handler.accept(completion.outcome()));
  }
}

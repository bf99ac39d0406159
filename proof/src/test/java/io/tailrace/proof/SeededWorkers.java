package io.tailrace.proof;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.engine.dispatch.Completion;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.dispatch.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Workers and a clock on virtual time. Many tasks are in flight, but each takes effect in one piece
 * on the coordinator's thread, so a seed replays. Its result arrives some time later, or never.
 */
public final class SeededWorkers implements Workers, Clock {
  /** Longer than any update. */
  public static final long NEVER = Duration.ofDays(1000).toMillis();

  /** What surrounds the tasks. */
  public interface Fates {
    /** How long after its start a task takes effect. */
    long millisToEffect(Task<?> task);

    long millisToResult(Task<?> task);

    /** Whether a cancelled task goes on all the same. */
    boolean ignoresCancel(Task<?> task);

    /** How much longer a task that is due must wait, as for a lock. */
    default long millisBlocked(Task<?> task) {
      return 0;
    }

    /** Gives a task its effect. Empty if it hangs until it is cancelled. */
    Optional<Outcome> run(Task<?> task, TaskContext context);

    /** Called between two things that the product does, after time has passed. */
    void meanwhile(long millis);

    default void started(Task<?> task, Lane lane, List<Lane> inFlight) {}
  }

  private static final class Flight {
    long id;
    Task<?> task;
    Lane lane;
    TaskContext context;
    long dueAt;
    Outcome outcome;
    boolean cancelSeen;
  }

  private record Timer(long at, Runnable action) {}

  private final VirtualTime time;
  private final int parallelism;
  private final Fates fates;
  private final List<Flight> flights = new ArrayList<>();
  private final List<Timer> timers = new ArrayList<>();

  public SeededWorkers(VirtualTime time, int parallelism, Fates fates) {
    this.time = time;
    this.parallelism = parallelism;
    this.fates = fates;
  }

  @Override
  public int parallelism() {
    return parallelism;
  }

  @Override
  public void start(long id, Task<?> task, Lane lane, TaskContext context) {
    Flight flight = new Flight();
    flight.id = id;
    flight.task = task;
    flight.lane = lane;
    flight.context = context;
    flight.dueAt = millis() + fates.millisToEffect(task);
    flights.add(flight);
    fates.started(task, lane, flights.stream().map(other -> other.lane).toList());
  }

  @Override
  public Optional<Completion> next(Duration atMost, Cancellation cancellation) {
    long until = millis() + atMost.plusNanos(999_999).toMillis();
    while (true) {
      ringAlarms();
      flights.forEach(this::noticeCancel);
      Flight first =
          flights.stream().min(Comparator.comparingLong(flight -> flight.dueAt)).orElse(null);
      boolean isDue = first != null && first.dueAt <= millis();
      if (isDue && first.outcome != null) {
        flights.remove(first);
        return Optional.of(new Completion(first.id, first.outcome));
      }
      if (atMost.isZero() || cancellation.isCancelled()) {
        return Optional.empty();
      }
      if (isDue) {
        takeEffect(first);
      } else if (millis() >= until) {
        return Optional.empty();
      } else {
        long next =
            timers.stream()
                .mapToLong(Timer::at)
                .reduce(first == null ? until : Math.min(first.dueAt, until), Math::min);
        long pause = next - millis();
        time.pass(pause);
        fates.meanwhile(pause);
      }
    }
  }

  /** A task that is left behind may still take effect, though nobody learns of it. */
  @Override
  public void close() {
    for (Flight flight : List.copyOf(flights)) {
      if (flight.outcome == null && flight.dueAt < NEVER && fates.ignoresCancel(flight.task)) {
        takeEffect(flight);
      }
    }
    flights.clear();
  }

  @Override
  public Instant now() {
    return time.instant();
  }

  @Override
  public Duration ticks() {
    return time.elapsed();
  }

  @Override
  public void sleep(Duration duration, Cancellation cancellation) {
    time.pass(duration.toMillis());
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    Timer timer = new Timer(millis() + delay.toMillis(), action);
    timers.add(timer);
    return () -> timers.remove(timer);
  }

  private void noticeCancel(Flight flight) {
    if (!flight.cancelSeen && flight.context.cancellation().isCancelled()) {
      flight.cancelSeen = true;
      if (!fates.ignoresCancel(flight.task)) {
        flight.outcome = new Outcome.Cancelled();
        flight.dueAt = millis();
      }
    }
  }

  private void takeEffect(Flight flight) {
    long blocked = fates.millisBlocked(flight.task);
    if (blocked > 0) {
      flight.dueAt = millis() + blocked;
      return;
    }
    TaskContext given = flight.context;
    TaskContext own =
        new TaskContext(
            given.storage(),
            given.tables(),
            given.reader(),
            this,
            new Cancellation(),
            given.limits(),
            given.local());
    Optional<Outcome> outcome = fates.run(flight.task, own);
    flight.outcome = outcome.orElseGet(Outcome.Cancelled::new);
    flight.dueAt = millis() + (outcome.isPresent() ? fates.millisToResult(flight.task) : NEVER);
  }

  private void ringAlarms() {
    for (Timer timer : List.copyOf(timers)) {
      if (timer.at() <= millis() && timers.remove(timer)) {
        timer.action().run();
      }
    }
  }

  private long millis() {
    return time.elapsed().toMillis();
  }
}

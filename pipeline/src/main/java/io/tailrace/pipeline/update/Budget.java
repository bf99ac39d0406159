package io.tailrace.pipeline.update;

import io.tailrace.core.model.ClosureSpec;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The time that an update has, and the cancellation that ends all its work when that is up. */
final class Budget implements AutoCloseable {
  /** Long enough that round trips do not count, short enough that other tables hardly wait. */
  private static final Duration LONGEST_STEP = Duration.ofSeconds(10);

  private final ClosureSpec closure;
  private final boolean continuous;
  private final Clock clock;
  private final Duration started;
  private final Cancellation user;
  private final Cancellation work = new Cancellation();
  private final Cancellation.Registration link;
  private final Optional<Clock.Alarm> cap;

  Budget(ClosureSpec closure, boolean continuous, Clock clock, Cancellation user) {
    this.closure = closure;
    this.continuous = continuous;
    this.clock = clock;
    this.started = clock.ticks();
    this.user = user;
    this.link = user.onCancel(work::cancel);
    this.cap =
        continuous
            ? Optional.empty()
            : Optional.of(clock.after(closure.maxRuntime(), work::cancel));
  }

  ClosureSpec closure() {
    return closure;
  }

  /** Fires at the cap, and when the user cancels. */
  Cancellation cancellation() {
    return work;
  }

  boolean cancelledByUser() {
    return user.isCancelled();
  }

  boolean isSpent() {
    return left().compareTo(Duration.ZERO) <= 0;
  }

  Duration elapsed() {
    return clock.ticks().minus(started);
  }

  Duration left() {
    return continuous ? closure.maxRuntime() : closure.maxRuntime().minus(elapsed());
  }

  /** How long one task should take, so that what it reads can still be applied or staged. */
  Duration stepTime() {
    return Collections.min(List.of(LONGEST_STEP, left().dividedBy(3)));
  }

  @Override
  public void close() {
    link.close();
    cap.ifPresent(Clock.Alarm::close);
    work.cancel();
  }
}

package io.tailrace.proof;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import java.time.Duration;
import java.time.Instant;

/** A machine's clock that shows an earlier time, and otherwise runs as the given one. */
record LateClock(Clock right, Duration behind) implements Clock {
  @Override
  public Instant now() {
    return right.now().minus(behind);
  }

  @Override
  public Duration ticks() {
    return right.ticks();
  }

  @Override
  public void sleep(Duration duration, Cancellation cancellation) {
    right.sleep(duration, cancellation);
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    return right.after(delay, action);
  }
}

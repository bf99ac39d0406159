package io.tailrace.engine.dispatch;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The real time. */
public final class SystemClock implements Clock {
  private static final ScheduledThreadPoolExecutor ALARMS =
      new ScheduledThreadPoolExecutor(1, ThreadWorkers.daemons("tailrace-alarm"));

  static {
    ALARMS.setRemoveOnCancelPolicy(true);
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public Duration ticks() {
    return Duration.ofNanos(System.nanoTime());
  }

  @Override
  public void sleep(Duration duration, Cancellation cancellation) {
    CompletableFuture<Boolean> woken = new CompletableFuture<>();
    try (Alarm unused = after(duration, () -> woken.complete(true));
        Cancellation.Registration unusedLink = cancellation.onCancel(() -> woken.complete(true))) {
      woken.join();
    }
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    Future<?> alarm =
        ALARMS.schedule(action, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    return () -> alarm.cancel(false);
  }
}

package io.tailrace.pipeline.testing;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that moves only when a test moves it or the product sleeps. The server may share it. */
public final class ManualClock implements Clock {
  private record Pending(Instant due, Runnable action) {}

  private final List<Pending> alarms = new CopyOnWriteArrayList<>();
  private final AtomicReference<Instant> now;

  public ManualClock(Instant start) {
    now = new AtomicReference<>(start);
  }

  public void advance(Duration time) {
    Instant reached = now.updateAndGet(before -> before.plus(time));
    for (Pending alarm : List.copyOf(alarms)) {
      if (!alarm.due().isAfter(reached) && alarms.remove(alarm)) {
        alarm.action().run();
      }
    }
  }

  public void set(String instant) {
    advance(Duration.between(now(), Instant.parse(instant)));
  }

  public java.time.Clock forServer() {
    java.time.InstantSource source = this::now;
    return source.withZone(ZoneOffset.UTC);
  }

  @Override
  public Instant now() {
    return now.get();
  }

  @Override
  public Duration ticks() {
    return Duration.between(Instant.EPOCH, now());
  }

  @Override
  public void sleep(Duration duration, Cancellation cancellation) {
    advance(duration);
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    Pending alarm = new Pending(now().plus(delay), action);
    alarms.add(alarm);
    return () -> alarms.remove(alarm);
  }
}

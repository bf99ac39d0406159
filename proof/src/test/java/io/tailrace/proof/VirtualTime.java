package io.tailrace.proof;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** The time of a simulation. It moves only when told to, in steps that a datetime holds exactly. */
public final class VirtualTime extends java.time.Clock {
  private final Instant start;

  private final AtomicLong elapsedMillis = new AtomicLong();

  public VirtualTime(Instant start) {
    this.start = start;
  }

  public void pass(long millis) {
    elapsedMillis.addAndGet((millis + 9) / 10 * 10);
  }

  public Duration elapsed() {
    return Duration.ofMillis(elapsedMillis.get());
  }

  @Override
  public Instant instant() {
    return start.plus(elapsed());
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public java.time.Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException();
  }
}

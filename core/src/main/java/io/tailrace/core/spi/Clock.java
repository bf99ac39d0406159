package io.tailrace.core.spi;

import io.tailrace.core.error.Cancellation;
import java.time.Duration;
import java.time.Instant;

/** The client's time. It paces an update and stamps events; lag never depends on it. */
public interface Clock {
  interface Alarm extends AutoCloseable {
    /** Calls the alarm off. */
    @Override
    void close();
  }

  Instant now();

  /** The time since some fixed moment. Unlike {@link #now()} it never jumps. */
  Duration ticks();

  /** Waits that long, or until the cancellation. */
  void sleep(Duration duration, Cancellation cancellation);

  Alarm after(Duration delay, Runnable action);
}

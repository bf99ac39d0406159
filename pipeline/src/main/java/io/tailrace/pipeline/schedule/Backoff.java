package io.tailrace.pipeline.schedule;

import java.time.Duration;

/**
 * How long to wait before a failed update is tried again.
 *
 * @param failures how many updates in a row have failed
 */
record Backoff(int failures) {
  static final Backoff NONE = new Backoff(0);

  private static final Duration FIRST_DELAY = Duration.ofSeconds(5);
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(15);
  private static final int MOST_DOUBLINGS = 20;

  /** An update that ran for long has met a new fault, not the last one again. */
  Backoff afterFailure(Duration runtime) {
    return new Backoff(runtime.compareTo(LONGEST_DELAY) >= 0 ? 1 : failures + 1);
  }

  Duration delay() {
    int doublings = Math.max(0, Math.min(failures - 1, MOST_DOUBLINGS));
    Duration delay = FIRST_DELAY.multipliedBy(1L << doublings);
    return delay.compareTo(LONGEST_DELAY) < 0 ? delay : LONGEST_DELAY;
  }
}

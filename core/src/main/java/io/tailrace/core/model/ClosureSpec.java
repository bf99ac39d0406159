package io.tailrace.core.model;

import java.time.Duration;

/** The settings under {@code smart_closure}. */
public record ClosureSpec(
    Duration minRuntime, Duration maxRuntime, Duration lagThreshold, Duration captureStallAfter) {
  public static final ClosureSpec DEFAULTS =
      new ClosureSpec(
          Duration.ofSeconds(10),
          Duration.ofMinutes(30),
          Duration.ofSeconds(30),
          Duration.ofMinutes(15));

  public ClosureSpec withMaxRuntime(Duration cap) {
    return new ClosureSpec(minRuntime, cap, lagThreshold, captureStallAfter);
  }
}

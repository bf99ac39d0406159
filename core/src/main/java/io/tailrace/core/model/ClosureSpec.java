package io.tailrace.core.model;

import java.time.Duration;

/**
 * The settings under {@code smart_closure}.
 *
 * @param minRuntimeIsDefault whether a source that captures less often may raise the minimum
 */
public record ClosureSpec(
    Duration minRuntime,
    Duration maxRuntime,
    Duration lagThreshold,
    Duration captureStallAfter,
    boolean minRuntimeIsDefault) {
  public static final ClosureSpec DEFAULTS =
      new ClosureSpec(
          Duration.ofSeconds(10),
          Duration.ofMinutes(30),
          Duration.ofSeconds(30),
          Duration.ofMinutes(15),
          true);

  public ClosureSpec withMaxRuntime(Duration cap) {
    return new ClosureSpec(minRuntime, cap, lagThreshold, captureStallAfter, minRuntimeIsDefault);
  }

  /** With a minimum that is at least this, unless the pipeline has set its own. */
  public ClosureSpec withDefaultMinimum(Duration least) {
    return minRuntimeIsDefault && minRuntime.compareTo(least) < 0
        ? new ClosureSpec(least, maxRuntime, lagThreshold, captureStallAfter, true)
        : this;
  }
}

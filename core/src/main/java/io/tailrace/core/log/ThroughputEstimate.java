package io.tailrace.core.log;

import java.time.Duration;

/** Sizes work by how fast earlier work went, so that it ends in the time that it is given. */
public record ThroughputEstimate(double rowsPerSecond) {
  /** A slow link's rate: a first guess that is too low only costs one small step. */
  public static final ThroughputEstimate UNKNOWN = new ThroughputEstimate(20_000);

  /** Shorter work is mostly round trips, and says little about the rate. */
  private static final Duration TELLING = Duration.ofMillis(200);

  private static final long LEAST_ROWS = 100;
  private static final int GREATEST_STEP = 4;

  public long rowsIn(Duration time) {
    return Math.max(LEAST_ROWS, (long) (rowsPerSecond * time.toMillis() / 1000));
  }

  /**
   * The pace after some work.
   *
   * @param full whether the work was as large as it was allowed to be. Smaller work that was slow
   *     shows latency, not a low rate, and shrinking it further would gain nothing.
   */
  public ThroughputEstimate after(long rows, Duration took, boolean full) {
    double measured = rows * 1000.0 / Math.max(took.toMillis(), TELLING.toMillis());
    if (measured < rowsPerSecond && (!full || took.compareTo(TELLING) < 0)) {
      return this;
    }
    return new ThroughputEstimate(
        Math.max(rowsPerSecond / GREATEST_STEP, Math.min(measured, rowsPerSecond * GREATEST_STEP)));
  }

  /** The pace after work that did not end in time. */
  public ThroughputEstimate slower() {
    return new ThroughputEstimate(Math.max(1, rowsPerSecond / GREATEST_STEP));
  }
}

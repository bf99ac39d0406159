package io.tailrace.engine.job;

import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.engine.dispatch.Limits;
import java.time.Duration;

/**
 * How much work to hand out at once.
 *
 * @param stepTime about how long one task should take
 */
public record TaskLimits(Limits limits, int parallelism, Duration stepTime) {

  long readRows(ThroughputEstimate throughput) {
    return Math.min(limits.readRows(), throughput.rowsIn(stepTime));
  }

  /** What each of so many reads may leave in memory, so that together they take a bounded part. */
  public long inlineBytesEach(int reads) {
    long together = Math.max(limits.inlineBytes(), limits.sortBytes() * parallelism);
    return Math.min(limits.inlineBytes(), together / Math.max(1, reads));
  }

  /** How many runs a task may merge: a block of each takes about what a sort does. */
  int mergeWidth() {
    return (int) Math.max(4, Math.min(32, (2 * limits.sortBytes()) >> 20));
  }

  /** How many steps of one merge are handed out: enough that a slot never waits for the next. */
  int mergeSteps() {
    return 2 * parallelism;
  }
}

package io.tailrace.pipeline.work;

import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.pipeline.task.Limits;
import java.time.Duration;

/**
 * How much work to hand out at once.
 *
 * @param stepTime about how long one task should take
 */
public record Allowance(Limits tuning, int parallelism, Duration stepTime) {
  long readRows(ThroughputEstimate pace) {
    return Math.min(tuning.readRows(), pace.rowsIn(stepTime));
  }

  /** What each of so many reads may leave in memory, so that together they take a bounded part. */
  public long inlineBytesEach(int reads) {
    long together = Math.max(tuning.inlineBytes(), tuning.sortBytes() * parallelism);
    return Math.min(tuning.inlineBytes(), together / Math.max(1, reads));
  }

  /** How many runs a task may merge: a block of each takes about what a sort does. */
  int mergeWidth() {
    return (int) Math.max(4, Math.min(32, (2 * tuning.sortBytes()) >> 20));
  }

  /** More steps than threads even out their lengths; too many would hold up the other tables. */
  public int applySteps() {
    return 4 * parallelism;
  }
}

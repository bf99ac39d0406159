package io.tailrace.pipeline.work;

import io.tailrace.core.log.Pace;
import io.tailrace.pipeline.task.Tuning;
import java.time.Duration;

/**
 * How much work to hand out at once.
 *
 * @param stepTime about how long one task should take
 */
public record Allowance(Tuning tuning, int parallelism, Duration stepTime) {
  long readRows(Pace pace) {
    return Math.min(tuning.readRows(), pace.rowsIn(stepTime));
  }

  /** What each of so many reads may leave in memory, so that together they take a bounded part. */
  public long inlineBytesEach(int reads) {
    long together = Math.max(tuning.inlineBytes(), tuning.sortBytes() * parallelism);
    return Math.min(tuning.inlineBytes(), together / Math.max(1, reads));
  }

  /** More steps than threads even out their lengths; too many would hold up the other tables. */
  public int applySteps() {
    return 4 * parallelism;
  }
}

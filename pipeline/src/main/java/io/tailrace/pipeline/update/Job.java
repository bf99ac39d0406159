package io.tailrace.pipeline.update;

import io.tailrace.pipeline.work.Work;
import java.time.Duration;

/** A flow's work, and what the driver knows about it in this update alone. */
final class Job {
  final Work work;

  /** When it began or was last staged, in the clock's ticks. */
  Duration stagedAt;

  boolean unstagedProgress;
  boolean interrupted;
  int conflicts;

  /** Whether a poll has vouched for a snapshot's changes since its last chunk was read. */
  boolean sealed;

  Duration extractTime = Duration.ZERO;
  Duration applyTime = Duration.ZERO;

  Job(Work work, Duration now) {
    this.work = work;
    this.stagedAt = now;
  }

  void stepDone(Duration took) {
    if (work.isApplying()) {
      unstagedProgress = true;
      applyTime = applyTime.plus(took);
    } else {
      extractTime = extractTime.plus(took);
    }
  }

  boolean mayApply() {
    return work.isRead() && (sealed || !work.takesChanges());
  }
}

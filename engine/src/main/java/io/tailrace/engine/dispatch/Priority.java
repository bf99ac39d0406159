package io.tailrace.engine.dispatch;

import java.time.Duration;

/**
 * Which waiting task goes first. A lower priority counts as having come later, so that it gives way
 * but never starves.
 */
public enum Priority {
  /** Changes, which are what cleanup can take away, and commits. */
  HIGH(0),
  /** Snapshots and staging. */
  NORMAL(5),
  /** Compaction and expiry. */
  LOW(10);

  private final int handicapSeconds;

  Priority(int handicapSeconds) {
    this.handicapSeconds = handicapSeconds;
  }

  Duration handicap() {
    return Duration.ofSeconds(handicapSeconds);
  }
}

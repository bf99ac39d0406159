package io.tailrace.core.closure;

import io.tailrace.core.log.Position;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What one update has seen of the captured head. All times are the server's.
 *
 * @param movedAt when the head was last seen to move; empty if it has not in this update
 */
public record CaptureWatch(
    Optional<Position> head, Instant now, Optional<Instant> movedAt, CaptureJob job) {
  public static CaptureWatch first(Optional<Position> head, Instant now) {
    return new CaptureWatch(head, now, Optional.empty(), CaptureJob.UNKNOWN);
  }

  public CaptureWatch next(Optional<Position> newHead, Instant newNow) {
    boolean moved = !newHead.map(Position::lsn).equals(head.map(Position::lsn));
    return new CaptureWatch(newHead, newNow, moved ? Optional.of(newNow) : movedAt, job);
  }

  public CaptureWatch of(CaptureJob known) {
    return new CaptureWatch(head, now, movedAt, known);
  }

  /** How old the head was when it last moved. A head that has come to rest has no lag. */
  public Duration captureLag(Duration lagThreshold) {
    if (head.isEmpty()
        || movedAt.isEmpty()
        || Duration.between(movedAt.get(), now).compareTo(lagThreshold) >= 0) {
      return Duration.ZERO;
    }
    return atLeastZero(Duration.between(head.get().time(), movedAt.get()));
  }

  /** How far the oldest change not yet applied lies before the head. */
  public Duration applyLag(Optional<Instant> oldestPending) {
    return head.isEmpty() || oldestPending.isEmpty()
        ? Duration.ZERO
        : atLeastZero(Duration.between(oldestPending.get(), head.get().time()));
  }

  public boolean stalled(Duration stallAfter) {
    return movedAt.isEmpty() && quietFor(stallAfter);
  }

  /** Whether the job's last sign of life is unknown, or older than that. */
  public boolean quietFor(Duration time) {
    return head.map(Position::time)
        .or(job::activeAt)
        .map(last -> age(last).compareTo(time) > 0)
        .orElse(true);
  }

  /** When the clocks go back, the job adds no idle entry until they have made up that hour. */
  private Duration age(Instant time) {
    Duration onItsClock =
        Duration.between(
            LocalDateTime.ofInstant(time, job.zone()), LocalDateTime.ofInstant(now, job.zone()));
    return Collections.min(List.of(onItsClock, Duration.between(time, now)));
  }

  private static Duration atLeastZero(Duration duration) {
    return duration.isNegative() ? Duration.ZERO : duration;
  }
}

package io.tailrace.core.closure;

import io.tailrace.core.log.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What one update has seen of the captured head. All times are the server's.
 *
 * @param movedAt when the head was last seen to move; empty if it has not in this update
 */
public record CaptureWatch(Optional<Position> head, Instant now, Optional<Instant> movedAt) {
  public static CaptureWatch first(Optional<Position> head, Instant now) {
    return new CaptureWatch(head, now, Optional.empty());
  }

  public CaptureWatch next(Optional<Position> newHead, Instant newNow) {
    boolean moved = !newHead.map(Position::lsn).equals(head.map(Position::lsn));
    return new CaptureWatch(newHead, newNow, moved ? Optional.of(newNow) : movedAt);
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

  /** Whether the head is unknown, or older than that. */
  public boolean quietFor(Duration time) {
    return head.map(last -> Duration.between(last.time(), now).compareTo(time) > 0).orElse(true);
  }

  private static Duration atLeastZero(Duration duration) {
    return duration.isNegative() ? Duration.ZERO : duration;
  }
}

package io.tailrace.core.closure;

import io.tailrace.core.model.ClosureSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * How far the tables are behind the source, by the server's clock.
 *
 * @param apply how far the oldest change not yet applied lies before the captured head
 * @param capture how old the head was when it last moved
 * @param stalled whether the head is old and at rest, as when the capture job is not running
 */
public record Lag(Duration apply, Duration capture, boolean stalled) {

  public static Lag of(CaptureWatch watch, Optional<Instant> oldestPending, ClosureSpec settings) {
    Duration capture = watch.captureLag(settings.lagThreshold());
    return new Lag(
        watch.applyLag(oldestPending),
        capture,
        capture.isZero() && watch.quietFor(settings.captureStallAfter()));
  }

  public Lag worse(Lag other) {
    return new Lag(
        Collections.max(List.of(apply, other.apply)),
        Collections.max(List.of(capture, other.capture)),
        stalled || other.stalled);
  }
}

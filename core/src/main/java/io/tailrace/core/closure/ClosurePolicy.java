package io.tailrace.core.closure;

import io.tailrace.core.model.ClosureSpec;
import java.time.Duration;
import java.util.Optional;

/** Decides, after each batch and while waiting, whether an update stops. */
public record ClosurePolicy(ClosureSpec settings) {
  public Optional<StopReason> stopReason(Duration elapsed, Progress progress) {
    boolean capped = elapsed.compareTo(settings.maxRuntime()) >= 0;
    if (progress.schemaChanged() && !capped) {
      return Optional.of(StopReason.SCHEMA_CHANGE);
    }
    if (minimumPassed(elapsed)
        && progress.backlogApplied()
        && !progress.snapshotPending()
        && lagIsSmall(progress)) {
      if (progress.capture().stalled(settings.captureStallAfter())) {
        return Optional.of(StopReason.CAPTURE_STALLED);
      }
      if (!progress.waitingForCapture()) {
        return Optional.of(StopReason.LAG_CONVERGED);
      }
    }
    return capped ? Optional.of(StopReason.MAX_RUNTIME_CAP_HIT) : Optional.empty();
  }

  public boolean minimumPassed(Duration elapsed) {
    return elapsed.compareTo(settings.minRuntime()) >= 0;
  }

  public boolean lagIsSmall(Progress progress) {
    return lag(progress).compareTo(settings.lagThreshold()) <= 0;
  }

  public Duration lag(Progress progress) {
    CaptureWatch capture = progress.capture();
    return capture
        .applyLag(progress.oldestPending())
        .plus(capture.captureLag(settings.lagThreshold()));
  }
}

package io.tailrace.core.closure;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * What a source knows of the job that captures its changes.
 *
 * @param minRuntime how long an update must run to see a change committed just before it
 * @param cure what to do if the job has stalled
 * @param zone of the clock by which the job times its idle entries
 * @param activeAt while there is no head, the last sign that the job works
 */
public record CaptureJob(
    Duration minRuntime, String cure, ZoneId zone, Optional<Instant> activeAt) {
  /** For a source that tells nothing of it. */
  public static final CaptureJob UNKNOWN =
      new CaptureJob(Duration.ZERO, "Check that capture runs.", ZoneOffset.UTC, Optional.empty());

  /** Of a database that has none, so that it never counts as stalled. */
  public static CaptureJob absent(Instant now) {
    return new CaptureJob(Duration.ZERO, UNKNOWN.cure, UNKNOWN.zone, Optional.of(now));
  }
}

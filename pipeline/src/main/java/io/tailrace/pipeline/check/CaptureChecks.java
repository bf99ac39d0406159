package io.tailrace.pipeline.check;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.time.Durations;
import io.tailrace.pipeline.check.Finding.Topic;
import io.tailrace.pipeline.schedule.Timetable;
import io.tailrace.sqlserver.CaptureAdmin;
import io.tailrace.sqlserver.Diagnostics;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.Retention;
import io.tailrace.sqlserver.SqlServer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * Tests the server's two CDC jobs: that capture runs, and that cleanup leaves updates enough time.
 */
record CaptureChecks(
    PipelineSpec pipeline, SqlServer source, Clock clock, Cancellation cancellation) {
  /** That of Azure SQL Database, the longest of the defaults. */
  private static final Duration ASSUMED_SCAN_INTERVAL = Duration.ofSeconds(20);

  private static final String START_JOB =
      "Check that SQL Server Agent runs, and ask a DBA to run: EXEC sys.sp_cdc_start_job @job_type = N'capture';";

  List<Finding> all() {
    return List.of(job(), retention(source.catalog(cancellation).retention()));
  }

  private Finding job() {
    Diagnostics survey = source.survey(cancellation);
    if (survey.tables().stream().noneMatch(table -> table.table().tracked())) {
      return Finding.ok(Topic.CAPTURE_JOB, "It starts with the first table that has CDC.");
    }
    CaptureWatch capture = watch();
    // Just after CDC is enabled, the first scan is still to come. An update waits as long for it.
    Duration deadline = clock.ticks().plus(pipeline.smartClosure().minRuntime());
    while (capture.head().isEmpty() && clock.ticks().compareTo(deadline) < 0) {
      clock.sleep(pipeline.engine().pollInterval(), cancellation);
      capture = watch();
    }
    Instant now = capture.now();
    String position =
        capture
            .head()
            .map(
                head ->
                    "Capture last moved %s ago."
                        .formatted(text(Duration.between(head.time(), now))))
            .orElse("Capture has never run.");
    if (capture.stalled(pipeline.smartClosure().captureStallAfter())) {
      return Finding.problem(
              Topic.CAPTURE_JOB,
              position
                  + " The job is probably not running."
                  + survey.lastCaptureError().map(error -> " Its last error: " + error).orElse(""),
              START_JOB)
          .withCode("CAPTURE_STALLED");
    }
    Duration interval = survey.scanInterval().orElse(ASSUMED_SCAN_INTERVAL);
    return survey
        .sinceLastScan()
        .filter(rest -> rest.compareTo(interval.multipliedBy(3)) > 0)
        .map(
            rest ->
                Finding.warning(
                    Topic.CAPTURE_JOB,
                    "The job has not scanned the log for %s, so it may be stopped."
                        .formatted(text(rest)),
                    START_JOB))
        .orElse(Finding.ok(Topic.CAPTURE_JOB, position));
  }

  private CaptureWatch watch() {
    Poll poll = source.poller(cancellation).poll(List.of(), 1, Optional.empty());
    return CaptureWatch.first(poll.head(), poll.now().toInstant());
  }

  private Finding retention(Optional<Retention> known) {
    Duration kept = known.orElse(Retention.SERVER_DEFAULT).kept();
    String retention =
        (known.isPresent()
                ? "Changes are kept for %s"
                : "The retention is not visible to this login, and is taken to be the default of %s")
            .formatted(text(kept));
    Optional<Duration> pause = Timetable.longestPause(pipeline.schedule(), clock.now());
    if (pause.isEmpty()) {
      return Finding.ok(Topic.RETENTION, retention + ".");
    }
    String message = "%s, and updates are up to %s apart.".formatted(retention, text(pause.get()));
    // Enough to outlast one update that fails.
    Duration safe = pause.get().multipliedBy(2).plus(pipeline.smartClosure().maxRuntime());
    if (kept.compareTo(safe) >= 0) {
      return Finding.ok(Topic.RETENTION, message);
    }
    boolean outrun = kept.compareTo(pause.get()) <= 0;
    return Finding.of(
        outrun && known.isPresent() ? Finding.Level.PROBLEM : Finding.Level.WARNING,
        Topic.RETENTION,
        message
            + (outrun
                ? " Cleanup can remove changes before they are read."
                : " One missed update can cost a full refresh."),
        "Update more often, or ask a DBA to run: " + CaptureAdmin.keepChanges(safe));
  }

  private static String text(Duration duration) {
    return Durations.format(
        duration.isNegative() ? Duration.ZERO : duration.truncatedTo(ChronoUnit.SECONDS));
  }
}

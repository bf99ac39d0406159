package io.tailrace.pipeline.update;

import io.tailrace.core.log.Position;
import io.tailrace.core.model.Words;
import io.tailrace.pipeline.work.Scan;
import io.tailrace.pipeline.work.Work;
import java.time.Duration;

/** Tells the event log what has become of a flow's work. */
final class ProgressEvents {
  private ProgressEvents() {}

  static void committed(EventLog events, Flow flow, Job job, Duration commitTime) {
    Work work = job.work;
    long version = flow.delta.orElseThrow().version();
    Position position = work.target().position();
    if (work.scan().isPresent()) {
      long rows = work.scan().get().rows();
      events.info(
          "operation_progress",
          flow,
          "%s: snapshot of %s committed as version %s."
              .formatted(flow.destination(), Words.count(rows, "row"), version),
          EventLog.details(
              "type",
              "SNAPSHOT",
              "status",
              "COMPLETED",
              "progress_percent",
              100,
              "rows",
              rows,
              "version",
              version));
    }
    long rows = work.extraction().rows();
    if (rows > 0) {
      events.info(
          "flow_progress",
          flow,
          "%s: %s committed as version %s."
              .formatted(flow.destination(), Words.count(rows, "change row"), version),
          EventLog.details(
              "status",
              "RUNNING",
              "from_lsn",
              work.from().lsn(),
              "to_lsn",
              position.lsn(),
              "commit_time",
              position.time(),
              "rows",
              rows,
              "ranges",
              work.extraction().ranges(),
              "version",
              version,
              "metrics",
              EventLog.details(
                  "num_upserted_rows",
                  work.counts().upserted(),
                  "num_deleted_rows",
                  work.counts().deleted()),
              "extract_ms",
              job.extractTime.toMillis(),
              "apply_ms",
              job.applyTime.toMillis(),
              "commit_ms",
              commitTime.toMillis()));
    }
  }

  /** The update ends with this flow's work unfinished. */
  static void staged(EventLog events, Flow flow) {
    Work work = flow.work().orElseThrow();
    long rows = work.scan().map(Scan::rows).orElse(work.extraction().rows());
    if (rows > 0) {
      events.info(
          "operation_progress",
          flow,
          "%s: %s staged. The next update goes on from there."
              .formatted(
                  flow.destination(),
                  Words.count(rows, flow.isSnapshotting() ? "snapshot row" : "change row")),
          EventLog.details(
              "type",
              flow.isSnapshotting() ? "SNAPSHOT" : "CHANGES",
              "status",
              "IN_PROGRESS",
              "rows",
              rows));
    }
  }
}

package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.Overlap;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Position;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.job.JobTable;
import io.tailrace.engine.job.StepRunner;
import io.tailrace.engine.job.TaskLimits;
import io.tailrace.engine.spill.SortedRun;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The source's side of a comparison: one scan, and the changes since the table's position. */
final class SourceRows {
  private final VerifyTarget subject;
  private final Scratch scratch;
  private final JobTable table;
  private final SortedRuns scanned;
  private final SortedRuns changes;
  private Job job;

  /** Scans the table as a snapshot would. */
  SourceRows(VerifyTarget subject, boolean allowTableLock, Scratch scratch, String folder) {
    this.subject = subject;
    this.scratch = scratch;
    this.table = subject.table(folder);
    this.scanned = new SortedRuns(scratch, RowKind.SNAPSHOT, subject.compared(), folder);
    this.changes = new SortedRuns(scratch, RowKind.CHANGE, subject.compared(), folder);
    Position start =
        scratch
            .head(subject.source())
            // Without a common position, nothing tells which of the changed rows the scan will
            // hold.
            .filter(
                head -> subject.method().hasCommonPosition() && head.isAfter(subject.position()))
            .orElse(subject.position());
    SourceTable source = subject.sourceTable();
    TaskLimits limits = scratch.limits();
    this.job =
        StepRunner.finish(
            Job.snapshot(
                Optional.empty(),
                subject.next(subject.compared(), scratch.clock().now()),
                start,
                false,
                source.splitKey()),
            scan -> scan.snapshotPlanned(source, limits),
            scan -> scan.snapshotSteps(source, table, allowTableLock, limits),
            scratch.dispatcher(),
            subject.source());
    scanned.addInAnyOrder(job.snapshot().orElseThrow().runs());
    follow(start);
  }

  /** Which changes the scan holds. */
  Overlap window() {
    return Objects.requireNonNull(job.overlap());
  }

  /** How far the changes are read. */
  Position followedTo() {
    return job.target().position();
  }

  long changeRows() {
    return job.reads().rows();
  }

  /** Reads the changes up to that commit. */
  void follow(Position head) {
    if (!head.isAfter(followedTo())) {
      return;
    }
    int known = job.reads().runs().size();
    TaskLimits limits = scratch.limits();
    job =
        StepRunner.finish(
            job.extended(Backlog.uncounted(followedTo(), head), head, limits),
            UnaryOperator.identity(),
            reading -> reading.readSteps(subject.sourceTable(), table, limits),
            scratch.dispatcher(),
            subject.source());
    List<SortedRun> runs = job.reads().runs();
    changes.add(runs.subList(known, runs.size()));
  }

  List<Merge.Input> scanInputs(RowKind as) {
    return scanned.inputs(as);
  }

  List<Merge.Input> changeInputs() {
    return changes.inputs(RowKind.CHANGE);
  }
}

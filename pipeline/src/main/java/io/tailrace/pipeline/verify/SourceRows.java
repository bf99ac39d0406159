package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.Overlap;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.schema.ColumnChoice;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.work.ExtractTask;
import io.tailrace.pipeline.work.Extraction;
import io.tailrace.pipeline.work.Scan;
import io.tailrace.pipeline.work.Step;
import io.tailrace.pipeline.work.Work;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The source's side of a comparison: one scan, and the changes since the table's position. */
final class SourceRows {
  private final Workbench bench;
  private final Work.Table table;
  private final Work work;
  private final SortedRuns scanned;
  private final SortedRuns changes;
  private int changeRuns;

  /** Scans the table as a snapshot would. */
  SourceRows(VerifyTarget subject, boolean allowTableLock, Workbench bench, String folder) {
    this.bench = bench;
    this.table = subject.table(folder);
    this.scanned = new SortedRuns(bench, RowKind.SNAPSHOT, subject.compared(), folder);
    this.changes = new SortedRuns(bench, RowKind.CHANGE, subject.compared(), folder);
    Position start =
        bench.head().filter(head -> head.isAfter(subject.position())).orElse(subject.position());
    TableDescription description = subject.description();
    List<SourceColumn> chunkKey =
        new ColumnChoice(
                description, subject.flow().configuration(), subject.server().caseSensitive())
            .chunkKey();
    this.work =
        Work.snapshot(
            Optional.empty(), subject.next(subject.compared(), bench.clock.now()), start, chunkKey);
    Scan.Subject scan =
        new Scan.Subject(
            new SnapshotSource(
                description.name(),
                description.instance().sourceObjectId(),
                subject.compared().columns(),
                chunkKey,
                start.serverTime() == null ? Lsn.ZERO : start.lsn(),
                subject.server().snapshotIsolation()),
            description.estimatedRows(),
            allowTableLock,
            rows -> {});
    while (!work.isScanned()) {
      bench.run(work.scanSteps(scan, table, bench.allowance), bench.scratch);
    }
    scanned.addInAnyOrder(work.scan().orElseThrow().runs());
    follow(start);
  }

  /** Which changes the scan holds. */
  Overlap window() {
    return Objects.requireNonNull(work.overlap());
  }

  /** How far the changes are read. */
  Position followedTo() {
    return work.target().position();
  }

  long changeRows() {
    return work.extraction().rows();
  }

  /** Reads the changes up to that commit. */
  void follow(Position head) {
    if (!head.isAfter(followedTo())) {
      return;
    }
    work.extend(head, List.of(new LsnRange(followedTo().lsn(), head.lsn())), Long.MAX_VALUE);
    while (!work.isRead()) {
      bench.run(
          work.pendingReads(table, bench.allowance).stream().map(SourceRows::step).toList(),
          bench.scratch);
    }
    List<Run> runs = work.extraction().runs();
    changes.add(runs.subList(changeRuns, runs.size()));
    changeRuns = runs.size();
  }

  List<Merge.Input> scanInputs(RowKind as) {
    return scanned.inputs(as);
  }

  List<Merge.Input> changeInputs() {
    return changes.inputs(RowKind.CHANGE);
  }

  private static Step<ExtractTask.Extracted> step(Extraction.Pending read) {
    return new Step<>(
        new ExtractTask(List.of(read.part()), 0),
        (extracted, took) ->
            read.taker().take(extracted.reads().get(0), extracted.runs().get(0), took));
  }
}

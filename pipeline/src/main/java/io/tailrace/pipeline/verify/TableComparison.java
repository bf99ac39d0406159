package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Comparison;
import io.tailrace.core.apply.Findings;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.Overlap;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** One table's two sides, which are compared again as further changes are captured. */
final class TableComparison {
  final VerifyTarget subject;
  private final Scratch scratch;
  private final String folder = UUID.randomUUID().toString();
  private final boolean locksTable;
  private final SourceRows source;
  private final LakeRows lake;
  private Findings findings;
  private long changeRowsCompared;
  private Duration nextComparisonAt = Duration.ZERO;

  /** Only a repair needs a scan that is exact enough to be worth making writers wait. */
  TableComparison(VerifyTarget subject, boolean forRepair, Scratch scratch) {
    this.subject = subject;
    this.scratch = scratch;
    this.locksTable = forRepair && subject.flow().configuration().allowTableLock();
    this.source = new SourceRows(subject, locksTable, scratch, folder);
    this.lake = LakeRows.read(subject, scratch, folder);
    scratch.head(subject.source()).ifPresent(source::follow);
    this.findings = compare(unused -> {});
  }

  /** Whether capture has passed the scan, and with it every change that the scan can hold. */
  boolean isConfirmed() {
    return !subject.method().givesEveryChange() || source.window().endedBy(source.followedTo());
  }

  boolean hasChanges() {
    return source.changeRows() > 0;
  }

  Overlap window() {
    return source.window();
  }

  /** Takes in the changes up to the head, and tells whether waiting can still change the result. */
  boolean isOpenAt(Optional<Position> head) {
    if (findings.differences() > 0 && !isConfirmed()) {
      head.ifPresent(source::follow);
      // Comparing a large table takes long, so it gets no more than half of the wait.
      if (scratch.clock().ticks().compareTo(nextComparisonAt) >= 0) {
        compareIfStale();
      }
    }
    return findings.differences() > 0 && !isConfirmed();
  }

  Findings findings() {
    compareIfStale();
    return findings;
  }

  Findings compare(Consumer<ColumnBatch> repairs) {
    Duration started = scratch.clock().ticks();
    List<Merge.Input> inputs = new ArrayList<>(lake.inputs());
    inputs.addAll(source.scanInputs(RowKind.SNAPSHOT));
    inputs.addAll(source.changeInputs());
    Findings found = comparison().run(inputs, repairs);
    changeRowsCompared = source.changeRows();
    nextComparisonAt = scratch.clock().ticks().multipliedBy(2).minus(started);
    return found;
  }

  /** Scans the source once more, and gives that scan's window if it found the same rows. */
  Optional<Overlap> sameScanAgain() {
    SourceRows again = new SourceRows(subject, locksTable, scratch, folder);
    List<Merge.Input> inputs = new ArrayList<>(source.scanInputs(RowKind.STORED));
    inputs.addAll(again.scanInputs(RowKind.SNAPSHOT));
    return Optional.of(again.window())
        .filter(unused -> again.changeRows() == 0)
        .filter(unused -> comparison().run(inputs, rows -> {}).differences() == 0);
  }

  void discard() {
    scratch.discard(folder);
  }

  private void compareIfStale() {
    if (source.changeRows() != changeRowsCompared) {
      findings = compare(unused -> {});
    }
  }

  private Comparison comparison() {
    Overlap window = source.window();
    return new Comparison(
        subject.flow().source(),
        subject.compared(),
        subject.overlap().orElse(null),
        // A replica shows a commit some time after it was made.
        subject.isOnReplica() ? new Overlap(window.start(), window.lastRead(), null) : window,
        subject.mode() == ScdType.APPEND_ONLY);
  }
}

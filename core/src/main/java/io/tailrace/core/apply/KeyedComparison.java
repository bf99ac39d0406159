package io.tailrace.core.apply;

import io.tailrace.core.schema.StoredColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compares the rows of one key. */
final class KeyedComparison implements Rule {
  /** As in an overlap, the changes decide what a key holds, since the row before may be wrong. */
  private static final Instant END_OF_TIME = Instant.parse("9999-12-31T00:00:00Z");

  private final Comparison comparison;
  private final ApplyPlan replay;
  private final Findings findings;
  private final RepairRows repairs;
  private @Nullable Row lake;
  private long lakeRows;
  private @Nullable Row source;
  private @Nullable Transaction transaction;
  private boolean replayed;
  private boolean changedLater;

  KeyedComparison(Comparison comparison, Findings findings, RepairRows repairs) {
    this.comparison = comparison;
    this.replay =
        new ApplyPlan(
            comparison.table(),
            "",
            comparison.layout(),
            new Overlap(comparison.scan().start(), END_OF_TIME, null),
            false);
    this.findings = findings;
    this.repairs = repairs;
  }

  @Override
  public void stored(Row row) {
    if (lake == null || !comparison.repeatsAreOne() || !differingColumns(lake, row).isEmpty()) {
      lakeRows++;
    }
    lake = row;
  }

  /** A scan can meet a row twice if it moves, and then the key has a later change. */
  @Override
  public void snapshot(Row row) {
    source = row;
  }

  @Override
  public void change(Row row) {
    if (!comparison.scanHolds(row)) {
      changedLater = true;
      return;
    }
    if (transaction != null && !transaction.includes(row)) {
      replayTransaction();
    }
    if (transaction == null) {
      transaction = new Transaction(replay, row);
    }
    transaction.add(row);
  }

  @Override
  public void endKey() {
    Row stored = lake;
    // A change of the key does not take a second row away, except from a log.
    boolean duplicated =
        lakeRows > 1 && !(comparison.repeatsAreOne() && (replayed || transaction != null));
    replayTransaction();
    findings.sourceRows += source == null ? 0 : 1;
    List<String> columns =
        lake == null || source == null ? List.of() : differingColumns(lake, source);
    if (duplicated) {
      findings.hasDuplicates = true;
      report(Objects.requireNonNullElse(stored, source), lakeRows, List.of());
    } else if ((lake == null) != (source == null) || !columns.isEmpty()) {
      if (changedLater) {
        findings.inFlight++;
      } else {
        report(Objects.requireNonNullElse(lake, source), lake == null ? 0 : 1, columns);
      }
    }
    lake = null;
    lakeRows = 0;
    source = null;
    replayed = false;
    changedLater = false;
  }

  private void replayTransaction() {
    if (transaction != null) {
      lake = transaction.after(lake);
      transaction = null;
      replayed = true;
    }
  }

  private void report(Row row, long held, List<String> columns) {
    long sourceRows = source == null ? 0 : 1;
    findings.add(
        () ->
            new Difference(Difference.keyOf(row, comparison.layout()), held, sourceRows, columns));
    findings.awaitsChanges |= replayed || changedLater;
    repairs.add(source == null ? row : source, source == null ? -1 : 1);
  }

  private List<String> differingColumns(Row one, Row other) {
    List<StoredColumn> columns = comparison.layout().columns();
    List<String> differing = new ArrayList<>(0);
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).isLive() && !one.sameValue(i, other)) {
        differing.add(columns.get(i).name());
      }
    }
    return differing;
  }
}

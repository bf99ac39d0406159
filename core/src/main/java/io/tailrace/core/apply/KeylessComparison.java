package io.tailrace.core.apply;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the copies of one row on both sides. */
final class KeylessComparison implements Rule {
  private final Comparison comparison;
  private final Findings findings;
  private final RepairRows repairs;
  private @Nullable Row row;
  private long stored;
  private long source;

  /** The copies added, less those removed, by the changes that the scan holds. */
  private long held;

  /** Changes made during the scan, which it may or may not have seen. */
  private long unsureAdditions;

  private long unsureRemovals;

  /** The same over all changes, and the lowest that it has been on the way. */
  private long balance;

  private long lowestBalance;

  KeylessComparison(Comparison comparison, Findings findings, RepairRows repairs) {
    this.comparison = comparison;
    this.findings = findings;
    this.repairs = repairs;
  }

  @Override
  public void stored(Row copy) {
    row = copy;
    stored++;
  }

  @Override
  public void snapshot(Row copy) {
    row = copy;
    source++;
  }

  @Override
  public void change(Row change) {
    Overlap load = comparison.load();
    if (load != null && load.holds(change, comparison.table())) {
      return;
    }
    row = row == null ? change : row;
    int copies = change.adds() ? 1 : -1;
    balance += copies;
    lowestBalance = Math.min(lowestBalance, balance);
    if (comparison.scanHolds(change)) {
      held += copies;
    } else if (comparison.scan().covers(change.commitMicros())) {
      unsureAdditions += change.adds() ? 1 : 0;
      unsureRemovals += change.adds() ? 0 : 1;
    }
  }

  @Override
  public void endKey() {
    findings.sourceRows += source;
    long lakeRows = stored + held;
    long sourceRows = source;
    long lacking = sourceRows - lakeRows;
    Row shown = row;
    if (shown != null && (lacking > unsureAdditions || -lacking > unsureRemovals)) {
      findings.add(
          () ->
              new Difference(
                  Difference.keyOf(shown, comparison.layout()), lakeRows, sourceRows, List.of()));
      findings.awaitsChanges |=
          unsureAdditions + unsureRemovals > 0 || stored + lacking + lowestBalance < 0;
      repairs.add(shown, lacking);
    } else if (lacking != 0) {
      findings.inFlight++;
    }
    row = null;
    stored = 0;
    source = 0;
    held = 0;
    unsureAdditions = 0;
    unsureRemovals = 0;
    balance = 0;
    lowestBalance = 0;
  }
}

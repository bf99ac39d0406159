package io.tailrace.core.apply;

import org.jspecify.annotations.Nullable;

/** Finds the rows of a table with no key of which a snapshot has another number of copies. */
final class KeylessDifferences implements Rule {
  private final ApplyPlan plan;
  private final RepairRows repairs;
  private @Nullable Row stored;
  private long storedCopies;
  private @Nullable Row wanted;
  private long wantedCopies;

  /** Whether the stored copies differ, as they can in columns that the source has dropped. */
  private boolean mixed;

  KeylessDifferences(ApplyPlan plan, RepairRows repairs) {
    this.plan = plan;
    this.repairs = repairs;
  }

  @Override
  public void stored(Row row) {
    mixed |= stored != null && !stored.sameValues(row);
    stored = row;
    storedCopies++;
  }

  @Override
  public void snapshot(Row row) {
    wanted = row;
    wantedCopies++;
  }

  @Override
  public void change(Row row) {
    if (!plan.snapshotHolds(row)) {
      wantedCopies += row.adds() ? 1 : -1;
      wanted = wanted == null && row.adds() ? row : wanted;
    }
  }

  @Override
  public void endKey() {
    if (wantedCopies < 0) {
      throw ApplyErrors.rowMissing(plan.table());
    }
    boolean alike = !mixed && stored != null && wanted != null && stored.sameValues(wanted);
    long kept = alike ? Math.min(storedCopies, wantedCopies) : 0;
    if (stored != null && storedCopies > kept) {
      repairs.add(stored, kept - storedCopies);
    }
    if (wanted != null && wantedCopies > kept) {
      repairs.add(wanted, wantedCopies - kept);
    }
    stored = null;
    storedCopies = 0;
    wanted = null;
    wantedCopies = 0;
    mixed = false;
  }
}

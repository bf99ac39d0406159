package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code SCD_TYPE_2}: a version for each source transaction that leaves a key's row different. */
public final class HistoryRule extends KeyedRule {
  private static final int START_AT = 0;

  /** The place of {@code __END_AT} after the source's columns. */
  public static final int END_AT = 1;

  private static final int START_LSN = 2;
  private static final int END_LSN = 3;

  /** A point in a key's history. The LSN is text, as it is stored. */
  private record Mark(long micros, String lsn) {}

  /** The stored row is the one that it came from, if any. */
  private record Version(Row row, Mark start, @Nullable Row stored) {}

  private final Output output;

  /** The key's stored rows that became versions, until those are written. A rewind can drop one. */
  private final List<Row> unwritten = new ArrayList<>();

  private final @Nullable Mark snapshotMark;

  /** Whether open versions lose the values of excluded columns, as they do at a snapshot. */
  private final boolean erases;

  private @Nullable Version open;
  private @Nullable Row snapshotRow;

  /** The version that the snapshot ended, held back since a rewind may show that it went on. */
  private @Nullable Version endedBySnapshot;

  private long endedBySnapshotAt;
  private boolean changedSinceSnapshot;
  private boolean snapshotPlaced;

  /**
   * Reads of present rows run in any order, so of a key's only the one for the last range counts.
   */
  private @Nullable Transaction lastRead;

  /** Commit times can step back with the server's clock, but a key's versions never do. */
  private long latestMicros = Long.MIN_VALUE;

  HistoryRule(ApplyPlan plan, Output output) {
    super(plan);
    this.output = output;
    this.erases =
        plan.withSnapshot() && plan.layout().columns().stream().anyMatch(HistoryRule::isExcluded);
    Overlap overlap = plan.overlap();
    this.snapshotMark =
        overlap == null
            ? null
            : new Mark(Values.micros(overlap.start().time()), overlap.start().lsn().toString());
  }

  @Override
  public void stored(Row row) {
    boolean isOpen = row.extra(END_AT).isNull(row.index());
    Mark last = isOpen ? mark(row, START_AT, START_LSN) : mark(row, END_AT, END_LSN);
    latestMicros = Math.max(latestMicros, last.micros());
    changedSinceSnapshot |= !plan.withSnapshot() && compareToSnapshot(last) > 0;
    if (isOpen) {
      if (open != null) {
        throw ApplyErrors.keyNotUnique(plan.table(), plan.layout().keyNames());
      }
      open = new Version(row, last, row);
      unwritten.add(row);
    } else if (endedBySnapshot == null && compareToSnapshot(last) == 0) {
      endedBySnapshot = new Version(row, mark(row, START_AT, START_LSN), row);
      unwritten.add(row);
      endedBySnapshotAt = last.micros();
    } else {
      output.keep(row);
    }
  }

  @Override
  public void snapshot(Row row) {
    if (snapshotRow != null) {
      requireSameRow(row);
    }
    snapshotRow = row;
  }

  /** The row takes the place of a snapshot's, so that a change which it shows can rewind it. */
  @Override
  public void repair(Row row) {
    if (changedSinceSnapshot) {
      throw ApplyErrors.repairWhileSettling(plan.table());
    }
    restate(RepairRows.keyRow(row));
  }

  @Override
  void apply(Transaction transaction) {
    if (plan.presentRows()) {
      // The snapshot is such a read too.
      snapshotPlaced = true;
      lastRead = transaction;
      return;
    }
    if (transaction.inOverlap() && transaction.undidItself()) {
      // It tells nothing of the row before it, so the rewind is left to the key's next change.
      return;
    }
    if (transaction.inOverlap() && !changedSinceSnapshot) {
      // The snapshot may have read the row after this change, which itself shows the row before.
      Row read = row();
      restate(withUncarriedValues(transaction.before(read), read));
    } else if (plan.withSnapshot() && !snapshotPlaced) {
      restate(snapshotRow);
    }
    startVersion(transaction);
  }

  private void startVersion(Transaction transaction) {
    Row after = transaction.after(openRow());
    if (!isOpenRow(after)) {
      changedSinceSnapshot = true;
      Mark mark = advance(transaction.commitMicros(), transaction.lsn().toString());
      if (open != null) {
        write(open, mark);
      }
      open = after == null ? null : new Version(after, mark, null);
      output.count(after == null ? 0 : 1, after == null ? 1 : 0);
    }
  }

  @Override
  @Nullable Row row() {
    return plan.withSnapshot() && !snapshotPlaced ? snapshotRow : openRow();
  }

  @Override
  void finishKey() {
    if (lastRead != null) {
      startVersion(lastRead);
      lastRead = null;
    }
    if (plan.withSnapshot() && !snapshotPlaced) {
      restate(snapshotRow);
    }
    if (endedBySnapshot != null && snapshotMark != null) {
      write(endedBySnapshot, new Mark(endedBySnapshotAt, snapshotMark.lsn()));
    }
    if (open != null) {
      write(
          erases ? new Version(withoutExcluded(open.row()), open.start(), open.stored()) : open,
          null);
    }
    unwritten.forEach(output::remove);
    unwritten.clear();
    open = null;
    snapshotRow = null;
    endedBySnapshot = null;
    changedSinceSnapshot = false;
    snapshotPlaced = false;
    latestMicros = Long.MIN_VALUE;
  }

  /** Makes history show this row, or none, at the snapshot's LSN, with no needless version. */
  private void restate(@Nullable Row row) {
    Mark snapshot = Objects.requireNonNull(snapshotMark);
    snapshotPlaced = true;
    if (isOpenRow(row)) {
      return;
    }
    if (open == null || compareToSnapshot(open.start()) == 0) {
      open = endedBySnapshot;
      endedBySnapshot = null;
      if (isOpenRow(row)) {
        return;
      }
    }
    Mark mark = advance(snapshot.micros(), snapshot.lsn());
    endedBySnapshot = open;
    endedBySnapshotAt = mark.micros();
    open = row == null ? null : new Version(row, mark, null);
    output.count(row == null ? 0 : 1, row == null ? 1 : 0);
  }

  /**
   * A before image lacks text, ntext and image values, for which the snapshot's are all there is.
   */
  private @Nullable Row withUncarriedValues(@Nullable Row image, @Nullable Row read) {
    List<StoredColumn> columns = plan.layout().columns();
    if (image == null || read == null || !plan.layout().hasLegacyLargeColumn()) {
      return image;
    }
    ColumnBatch joined = ColumnBatch.empty(RowKind.SNAPSHOT.types(plan.layout()));
    for (int i = 0; i < columns.size(); i++) {
      Row from = columns.get(i).sourceType().isLegacyLarge() && image.isNull(i) ? read : image;
      joined.column(i).add(from.batch().column(i), from.index());
    }
    joined.lastColumn().add(image.batch().lastColumn(), image.index());
    return new Row(joined, 0, columns.size());
  }

  private Row withoutExcluded(Row row) {
    List<StoredColumn> columns = plan.layout().columns();
    ColumnBatch kept = ColumnBatch.empty(RowKind.SNAPSHOT.types(plan.layout()));
    for (int i = 0; i < columns.size(); i++) {
      if (isExcluded(columns.get(i))) {
        kept.column(i).addNull();
      } else {
        kept.column(i).add(row.batch().column(i), row.index());
      }
    }
    kept.lastColumn().add(row.batch().lastColumn(), row.index());
    return new Row(kept, 0, columns.size());
  }

  private static boolean isExcluded(StoredColumn column) {
    return column.status() == StoredColumn.Status.EXCLUDED;
  }

  private @Nullable Row openRow() {
    return open == null ? null : open.row();
  }

  private boolean isOpenRow(@Nullable Row row) {
    if (open == null || row == null) {
      return open == null && row == null;
    }
    return shows(plan.layout(), open.row(), row);
  }

  /** Whether a version shows this row. A column's being dropped is no change of a row. */
  static boolean shows(TableLayout layout, Row version, Row row) {
    for (int i = 0; i < row.width(); i++) {
      if (!row.sameValue(i, version) && (layout.columns().get(i).isLive() || !row.isNull(i))) {
        return false;
      }
    }
    return true;
  }

  /** After a restore, old versions can bear LSNs past the snapshot's, but not times past it. */
  private int compareToSnapshot(Mark mark) {
    return snapshotMark == null || mark.micros() < snapshotMark.micros()
        ? -1
        : mark.lsn().compareTo(snapshotMark.lsn());
  }

  private Mark advance(long micros, String lsn) {
    latestMicros = Math.max(latestMicros, micros);
    return new Mark(latestMicros, lsn);
  }

  private static Mark mark(Row stored, int time, int lsn) {
    return new Mark(stored.extraLong(time), Values.string(stored.extra(lsn), stored.index()));
  }

  private static boolean endsAt(Row stored, @Nullable Mark end) {
    return stored.extra(END_AT).isNull(stored.index())
        ? end == null
        : mark(stored, END_AT, END_LSN).equals(end);
  }

  private void write(Version version, @Nullable Mark end) {
    Row stored = version.stored();
    if (stored != null) {
      unwritten.remove(stored);
      if (endsAt(stored, end)
          && (version.row().equals(stored) || version.row().sameValues(stored))) {
        output.keep(stored);
        return;
      }
    }
    output.extra(START_AT).addLong(version.start().micros());
    output.addText(START_LSN, version.start().lsn());
    if (end == null) {
      output.extra(END_AT).addNull();
      output.extra(END_LSN).addNull();
    } else {
      output.extra(END_AT).addLong(end.micros());
      output.addText(END_LSN, end.lsn());
    }
    output.put(stored, version.row());
  }
}

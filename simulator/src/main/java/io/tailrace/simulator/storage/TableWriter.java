package io.tailrace.simulator.storage;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.endpoint.Variation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One statement's writes to a table. Values must already be of their columns' types. The arrays are
 * kept, so the caller must not change them afterwards.
 */
public final class TableWriter {
  /** A version that shared its key with another when it was added. */
  private record Suspect(RowTree tree, Row row) {}

  private final Transaction transaction;
  private final TableReader reader;
  private final Table table;
  private final Contents contents;
  private final boolean logged;
  private final @Nullable Index trackedKey;
  private final Set<Variation> variations;
  private final List<Suspect> suspects = new ArrayList<>();
  private final Set<RowTree> assignedKeys = new HashSet<>();

  TableWriter(Transaction transaction, TableReader reader) {
    this.transaction = transaction;
    this.reader = reader;
    table = reader.table;
    contents = reader.contents;
    logged = !table.capturedColumnIds().isEmpty();
    trackedKey = contents.changeHistory() == null ? null : contents.definition().primaryKey();
    variations = transaction.client().storage().variations();
  }

  /** Finds the rows to update or delete. */
  public TableReader reader() {
    return reader;
  }

  /**
   * Keeps other writers from a row until the transaction ends. False means that another transaction
   * changed the row after it was read, so it must be read again.
   */
  public boolean claim(Row row) {
    return reader.claim(row);
  }

  /**
   * Notes a column of the SET clause. A key that is assigned moves its row, even to where it was.
   */
  public void willAssign(int columnId) {
    contents.trees().stream()
        .filter(
            tree ->
                tree.index != null
                    && tree.index.keys().stream().anyMatch(key -> key.columnId() == columnId))
        .forEach(assignedKeys::add);
  }

  public void insert(@Nullable Object[] values) {
    change(null, values);
    log(reserveLsn(), null, values);
    track(ChangeHistory.INSERT, values);
  }

  /** Deletes a row that is claimed, or that no other transaction can be writing. */
  public void delete(Row row) {
    change(row, null);
    log(reserveLsn(), row.values, null);
    track(ChangeHistory.DELETE, row.values);
  }

  /**
   * Gives each row its new values. Where a unique or clustered key changes, the log shows a delete
   * and an insert.
   */
  public void update(List<Row> rows, List<@Nullable Object[]> newValues) {
    List<@Nullable Object[]> moved = new ArrayList<>();
    KeyMoves moves = new KeyMoves(table.objectId(), contents.definition());
    for (int number = 0; number < rows.size(); number++) {
      Row row = rows.get(number);
      @Nullable Object[] values = newValues.get(number);
      long lsn = reserveLsn();
      if (changesKey(row.values, values)) {
        change(row, null);
        moved.add(values);
        if (logged) {
          moves.add(lsn, row.values, values);
        }
      } else {
        change(row, values);
        log(lsn, row.values, values);
      }
    }
    moved.forEach(values -> change(null, values));
    trackUpdates(rows, newValues);
    if (logged && !moved.isEmpty()) {
      moves.records(variations).forEach(entry -> transaction.logChange(table.database(), entry));
    }
  }

  /** Logs a row that DDL has written again, as an update with one array for both images. */
  public void logRewritten(Row row) {
    log(reserveLsn(), row.values, row.values);
  }

  /** Ends the statement by checking unique keys, on a table with no filtered index. */
  public void finish() {
    finish(index -> row -> true);
  }

  /** Ends the statement by checking unique keys; {@code filters} gives the rows an index covers. */
  public void finish(Function<Index, Predicate<@Nullable Object[]>> filters) {
    for (Suspect suspect : suspects) {
      Uniqueness.check(reader, suspect.tree(), suspect.row(), filters);
    }
    suspects.clear();
  }

  private boolean changesKey(@Nullable Object[] before, @Nullable Object[] after) {
    boolean bySpelling = variations.contains(Variation.KEY_SPELLING_AS_DELETE_AND_INSERT);
    for (RowTree tree : contents.trees()) {
      if (tree.index != null
          && (tree.index.unique() || tree.index.clustered())
          && (tree.keys.identical(before, after)
              ? assignedKeys.contains(tree)
              : bySpelling || tree.keys.compare(before, after) != 0)) {
        return true;
      }
    }
    return false;
  }

  /** Ends a version, adds one, or does both at once. */
  private void change(@Nullable Row old, @Nullable Object @Nullable [] values) {
    transaction.client().checkCancelled();
    while (true) {
      synchronized (contents) {
        if (rangeHolders(old, values).isEmpty()) {
          if (old != null && values != null && isPrivate(old)) {
            overwrite(old, values);
            return;
          }
          if (old != null) {
            end(old);
          }
          if (values != null) {
            add(old, values);
          }
          return;
        }
      }
      reader.await(() -> rangeHolders(old, values));
    }
  }

  private List<Transaction> rangeHolders(@Nullable Row old, @Nullable Object @Nullable [] values) {
    List<Transaction> holders =
        old == null ? List.of() : contents.rangeHolders(transaction, old.values, false);
    return holders.isEmpty() && values != null
        ? contents.rangeHolders(transaction, values, true)
        : holders;
  }

  /** Whether no one else can need the version, as a row or as the holder of a filtered key. */
  private boolean isPrivate(Row row) {
    return row.creator == transaction
        && contents.definition().indexes().stream().allMatch(index -> index.filter() == null);
  }

  /** Drops the old version at once, or a loop that updates one row would slow with each turn. */
  private void overwrite(Row old, @Nullable Object[] values) {
    Row row = new Row(values, old.id, transaction);
    contents.replace(old, row);
    transaction.record(new Undo.Replaced(contents, old, row));
  }

  private void end(Row row) {
    if (row.deleter != null) {
      throw new IllegalStateException("A row of " + table.name() + " was not claimed.");
    }
    row.deleter = transaction;
    contents.countRows(-1);
    transaction.record(new Undo.Deleted(contents, row));
  }

  private void add(@Nullable Row old, @Nullable Object[] values) {
    Row row = new Row(values, old == null ? contents.nextRowId() : old.id, transaction);
    for (RowTree tree : contents.trees()) {
      boolean shared = tree.add(row);
      Index index = tree.index;
      // An update in place keeps its unique keys, but it can bring the row under a filter.
      if (shared && index != null && index.unique() && (old == null || index.filter() != null)) {
        suspects.add(new Suspect(tree, row));
      }
    }
    contents.countRows(1);
    transaction.record(new Undo.Inserted(contents, row));
  }

  /** A new primary key is a delete and an insert, and a statement's deletes come first. */
  private void trackUpdates(List<Row> rows, List<@Nullable Object[]> newValues) {
    if (trackedKey == null) {
      return;
    }
    KeyOrder keys = reader.keyOrder(trackedKey);
    List<@Nullable Object[]> inserted = new ArrayList<>();
    for (int number = 0; number < rows.size(); number++) {
      if (keys.compare(rows.get(number).values, newValues.get(number)) == 0) {
        track(ChangeHistory.UPDATE, newValues.get(number));
      } else {
        track(ChangeHistory.DELETE, rows.get(number).values);
        inserted.add(newValues.get(number));
      }
    }
    inserted.forEach(values -> track(ChangeHistory.INSERT, values));
  }

  private void track(String operation, @Nullable Object[] row) {
    if (trackedKey != null) {
      requireNonNull(contents.changeHistory())
          .note(transaction, operation, contents.definition(), trackedKey, row);
    }
  }

  private long reserveLsn() {
    return logged ? transaction.nextLsn(table.database()) : 0;
  }

  private void log(
      long lsn, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
    if (logged) {
      transaction.logChange(
          table.database(),
          new LogRecord.RowChange(lsn, table.objectId(), contents.definition(), before, after));
    }
  }
}

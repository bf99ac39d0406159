package io.tailrace.simulator.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table under one definition. Its monitor is the latch for the trees and for the
 * stamps of their rows. Nobody waits for a lock, or for a client, while holding it.
 */
final class Contents {
  /** A lock on a stretch of an index, taken by REPEATABLE READ and SERIALIZABLE. */
  record RangeLock(Transaction holder, KeyRange range, boolean blocksInserts) {}

  private final TableDefinition definition;
  private final @Nullable Transaction author;
  private final @Nullable ChangeHistory changeHistory;

  /** The clustered index or the heap comes first. */
  private final List<RowTree> trees = new ArrayList<>();

  private final List<RangeLock> rangeLocks = new CopyOnWriteArrayList<>();
  private long lastRowId;
  private long rowCount;

  Contents(
      TableDefinition definition,
      @Nullable Transaction author,
      List<@Nullable Object[]> values,
      @Nullable ChangeHistory changeHistory) {
    this.changeHistory = changeHistory;
    this.definition = definition;
    this.author = author;
    List<Row> rows = new ArrayList<>(values.size());
    for (@Nullable Object[] row : values) {
      rows.add(new Row(row, ++lastRowId, null));
    }
    rowCount = rows.size();
    trees.add(new RowTree(definition, definition.clusteredIndex(), rows));
    for (Index index : definition.indexes()) {
      if (!index.clustered()) {
        trees.add(new RowTree(definition, index, rows));
      }
    }
  }

  TableDefinition definition() {
    return definition;
  }

  /** The transaction whose DDL made this definition. */
  @Nullable Transaction author() {
    return author;
  }

  @Nullable ChangeHistory changeHistory() {
    return changeHistory;
  }

  List<RowTree> trees() {
    return trees;
  }

  RowTree tree(@Nullable Index index) {
    if (index == null) {
      return trees.get(0);
    }
    for (RowTree tree : trees) {
      if (tree.index != null && tree.index.id() == index.id()) {
        return tree;
      }
    }
    throw new IllegalArgumentException("The table has no index " + index.name());
  }

  List<RangeLock> rangeLocks() {
    return rangeLocks;
  }

  synchronized long rowCount() {
    return rowCount;
  }

  synchronized void countRows(int change) {
    rowCount += change;
  }

  synchronized long nextRowId() {
    return ++lastRowId;
  }

  synchronized void remove(Row row) {
    for (RowTree tree : trees) {
      tree.remove(row);
    }
  }

  synchronized void replace(Row old, Row row) {
    for (RowTree tree : trees) {
      tree.remove(old);
      tree.add(row);
    }
  }

  synchronized List<@Nullable Object[]> values(Predicate<Row> wanted) {
    List<@Nullable Object[]> values = new ArrayList<>();
    RowTree.Position place = trees.get(0).seek(row -> false);
    for (Row row = place.row(); row != null; row = place.row()) {
      if (wanted.test(row)) {
        values.add(row.values);
      }
      place.forward();
    }
    return values;
  }

  /** The other transactions whose range locks cover the row. */
  List<Transaction> rangeHolders(Transaction own, @Nullable Object[] row, boolean inserting) {
    if (rangeLocks.isEmpty()) {
      return List.of();
    }
    return rangeLocks.stream()
        .filter(lock -> lock.holder() != own && (lock.blocksInserts() || !inserting))
        .filter(lock -> lock.range().locate(row) == 0)
        .map(RangeLock::holder)
        .toList();
  }
}

package io.tailrace.simulator.storage;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.Values;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Enforces unique indexes. As in SQL Server, two NULL keys are duplicates. */
final class Uniqueness {
  private Uniqueness() {}

  /** Checks a new version, waiting for any open transaction that has written the same key. */
  static void check(
      TableReader reader,
      RowTree tree,
      Row row,
      Function<Index, Predicate<@Nullable Object[]>> filters) {
    Index index = requireNonNull(tree.index);
    Predicate<@Nullable Object[]> covered = filters.apply(index);
    if (row.deleter != null || !covered.test(row.values)) {
      return;
    }
    for (Row rival = rival(reader, tree, row, covered);
        rival != null;
        rival = rival(reader, tree, row, covered)) {
      reader.awaitRow(rival, false);
    }
  }

  /** Checks a table that was just rebuilt. */
  static void checkAll(
      Table table, Contents contents, Function<Index, Predicate<@Nullable Object[]>> filters) {
    for (RowTree tree : contents.trees()) {
      Index index = tree.index;
      if (index == null || !index.unique()) {
        continue;
      }
      Predicate<@Nullable Object[]> covered = filters.apply(index);
      Row previous = null;
      RowTree.Position place = tree.seek(row -> false);
      for (Row row = place.row(); row != null; place.forward(), row = place.row()) {
        if (!covered.test(row.values)) {
          continue;
        }
        if (previous != null && tree.keys.compare(previous.values, row.values) == 0) {
          throw new SqlError(
              1505,
              "The CREATE UNIQUE INDEX statement terminated because a duplicate key was found for"
                  + " the object name '%s' and the index name '%s'. %s"
                      .formatted(
                          table.qualifiedName(),
                          index.name(),
                          describeKey(contents.definition(), index, row)));
        }
        previous = row;
      }
    }
  }

  /** A version with the same key whose fate is open. Throws if one is there to stay. */
  private static @Nullable Row rival(
      TableReader reader, RowTree tree, Row row, Predicate<@Nullable Object[]> covered) {
    synchronized (reader.contents) {
      RowTree.Position place = tree.seek(other -> tree.keys.compare(other.values, row.values) < 0);
      for (Row other = place.row();
          other != null && tree.keys.compare(other.values, row.values) == 0;
          place.forward(), other = place.row()) {
        if (other == row || !covered.test(other.values)) {
          continue;
        }
        Transaction writer = other.writerOtherThan(reader.transaction);
        // A later insert of this key is waiting for this one, and must not be waited for in turn.
        if (writer != null && other.id > row.id && requireNonNull(tree.index).filter() == null) {
          continue;
        }
        if (writer != null) {
          return other;
        }
        if (other.deleter == null) {
          throw duplicate(reader, requireNonNull(tree.index), row);
        }
      }
      return null;
    }
  }

  private static SqlError duplicate(TableReader reader, Index index, Row row) {
    String table = reader.table.qualifiedName();
    String key = describeKey(reader.definition(), index, row);
    if (index.kind() == Index.Kind.UNIQUE_INDEX) {
      return new SqlError(
          2601,
          14,
          1,
          "Cannot insert duplicate key row in object '%s' with unique index '%s'. %s"
              .formatted(table, index.name(), key));
    }
    String kind = index.kind() == Index.Kind.PRIMARY_KEY ? "PRIMARY KEY" : "UNIQUE KEY";
    return new SqlError(
        2627,
        14,
        1,
        "Violation of %s constraint '%s'. Cannot insert duplicate key in object '%s'. %s"
            .formatted(kind, index.name(), table, key));
  }

  private static String describeKey(TableDefinition definition, Index index, Row row) {
    StringJoiner text = new StringJoiner(", ", "The duplicate key value is (", ").");
    for (Index.Key key : index.keys()) {
      int position = definition.position(key.columnId());
      text.add(Values.display(definition.columns().get(position).type(), row.values[position]));
    }
    return text.toString();
  }
}

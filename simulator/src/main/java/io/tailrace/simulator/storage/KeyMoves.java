package io.tailrace.simulator.storage;

import io.tailrace.simulator.endpoint.Variation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides how the log shows the rows whose keys one statement changed. */
final class KeyMoves {
  private final int objectId;
  private final TableDefinition definition;
  private final List<LogRecord.RowChange> moves = new ArrayList<>();

  KeyMoves(int objectId, TableDefinition definition) {
    this.objectId = objectId;
    this.definition = definition;
  }

  void add(long lsn, @Nullable Object[] before, @Nullable Object[] after) {
    moves.add(change(lsn, before, after));
  }

  /** Applied in this order, they never put two rows under one unique key. */
  List<LogRecord.RowChange> records(Set<Variation> variations) {
    Map<Integer, Integer> predecessors =
        variations.contains(Variation.KEY_UPDATE_COLLAPSED) ? predecessors() : Map.of();
    Set<Integer> replaced = new HashSet<>(predecessors.values());
    Predicate<@Nullable Object[]> early =
        variations.contains(Variation.KEY_UPDATE_INSERTS_FIRST)
            ? takesOverKey().negate()
            : row -> false;
    List<LogRecord.RowChange> first = new ArrayList<>();
    List<LogRecord.RowChange> deletes = new ArrayList<>();
    List<LogRecord.RowChange> pairs = new ArrayList<>();
    List<LogRecord.RowChange> last = new ArrayList<>();
    for (int number = 0; number < moves.size(); number++) {
      LogRecord.RowChange move = moves.get(number);
      if (!replaced.contains(number)) {
        deletes.add(change(move.lsn(), move.before(), null));
      }
      // The halves of one row share an LSN. Those of many rows need not, nor follow its order.
      long lsn = moves.get(moves.size() - 1 - number).lsn();
      Integer predecessor = predecessors.get(number);
      if (predecessor != null) {
        pairs.add(change(lsn, moves.get(predecessor).before(), move.after()));
      } else {
        (early.test(move.after()) ? first : last).add(change(lsn, null, move.after()));
      }
    }
    List.of(deletes, pairs, last).forEach(first::addAll);
    return first;
  }

  /** For each move, the other move that gave up its new primary key. */
  private Map<Integer, Integer> predecessors() {
    Index primaryKey = definition.primaryKey();
    // Pairs could hand a second unique key to each other in a circle, which no order can apply.
    if (primaryKey == null || uniqueKeys().size() > 1) {
      return new TreeMap<>();
    }
    Map<@Nullable Object[], Integer> byOldKey =
        new TreeMap<>(new KeyOrder(definition, primaryKey.keys()));
    for (int number = 0; number < moves.size(); number++) {
      byOldKey.put(moves.get(number).before(), number);
    }
    Map<Integer, Integer> predecessors = new TreeMap<>();
    for (int number = 0; number < moves.size(); number++) {
      Integer other = byOldKey.get(moves.get(number).after());
      if (other != null && other != number) {
        predecessors.put(number, other);
      }
    }
    return predecessors;
  }

  private Predicate<@Nullable Object[]> takesOverKey() {
    List<NavigableSet<@Nullable Object[]>> givenUp = new ArrayList<>();
    for (Comparator<@Nullable Object[]> key : uniqueKeys()) {
      NavigableSet<@Nullable Object[]> rows = new TreeSet<>(key);
      moves.forEach(move -> rows.add(move.before()));
      givenUp.add(rows);
    }
    return row -> givenUp.stream().anyMatch(rows -> rows.contains(row));
  }

  private List<KeyOrder> uniqueKeys() {
    return definition.indexes().stream()
        .filter(Index::unique)
        .map(index -> new KeyOrder(definition, index.keys()))
        .toList();
  }

  private LogRecord.RowChange change(
      long lsn, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
    return new LogRecord.RowChange(lsn, objectId, definition, before, after);
  }
}

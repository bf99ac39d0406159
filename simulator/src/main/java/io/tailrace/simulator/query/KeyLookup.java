package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Scan;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a table that have given values in some columns. */
final class KeyLookup {
  private final TableReader reader;
  private final List<Integer> columnIds;
  private final @Nullable Index index;
  private @Nullable Map<List<@Nullable Object>, List<Row>> rowsByKey;

  KeyLookup(TableReader reader, List<Integer> columnIds) {
    this.reader = reader;
    this.columnIds = columnIds;
    index =
        reader.definition().indexes().stream().filter(this::leadsWithKey).findFirst().orElse(null);
  }

  /** The values of some columns of a row. */
  static @Nullable Object[] key(
      TableDefinition definition, List<Integer> columnIds, @Nullable Object[] row) {
    @Nullable Object[] key = new Object[columnIds.size()];
    for (int number = 0; number < key.length; number++) {
      key[number] = row[definition.position(columnIds.get(number))];
    }
    return key;
  }

  /** A key in the form that Java compares as SQL does. */
  static List<@Nullable Object> comparable(
      TableDefinition definition, List<Integer> columnIds, @Nullable Object[] key) {
    List<@Nullable Object> comparable = new ArrayList<>();
    for (int number = 0; number < key.length; number++) {
      comparable.add(Values.hashKey(definition.column(columnIds.get(number)).type(), key[number]));
    }
    return comparable;
  }

  List<Row> find(@Nullable Object[] key) {
    TableDefinition definition = reader.definition();
    if (index != null) {
      return all(reader.scan(index, reader.keyOrder(index).startingWith(key), false));
    }
    if (rowsByKey == null) {
      rowsByKey =
          all(reader.scan()).stream()
              .collect(
                  Collectors.groupingBy(
                      row ->
                          comparable(
                              definition, columnIds, key(definition, columnIds, row.values()))));
    }
    return rowsByKey.getOrDefault(comparable(definition, columnIds, key), List.of());
  }

  private boolean leadsWithKey(Index candidate) {
    return candidate.keys().stream()
        .limit(columnIds.size())
        .map(Index.Key::columnId)
        .toList()
        .equals(columnIds);
  }

  private static List<Row> all(Scan scan) {
    List<Row> rows = new ArrayList<>();
    for (Row row = scan.next(); row != null; row = scan.next()) {
      rows.add(row);
    }
    return rows;
  }
}

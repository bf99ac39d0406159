package io.tailrace.proof.oracle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists of rows as bags: order is ignored and duplicates count. */
public final class Rows {
  private Rows() {}

  /** The rows of the first list that the second does not match, in these columns. */
  public static List<Row> minus(List<Row> rows, List<Row> others, Collection<String> columns) {
    Map<Row, Integer> unmatched = new HashMap<>();
    others.forEach(row -> unmatched.merge(row.only(columns), 1, Integer::sum));
    List<Row> left = new ArrayList<>();
    for (Row row : rows) {
      if (unmatched.merge(row.only(columns), -1, Integer::sum) < 0) {
        left.add(row);
      }
    }
    return left;
  }

  public static void requireSame(
      String what, List<Row> actual, List<Row> expected, Collection<String> columns) {
    List<Row> surplus = minus(actual, expected, columns);
    if (!surplus.isEmpty() || actual.size() != expected.size()) {
      throw new Violation(
          "%s differs in %s%n  lacks   %s%n  surplus %s"
              .formatted(what, columns, first(minus(expected, actual, columns)), first(surplus)),
          null);
    }
  }

  /** The different values that the rows have in these columns. */
  static Set<Row> keys(List<Row> rows, List<String> key) {
    return rows.stream()
        .map(row -> row.only(key))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  static List<String> common(Collection<String> columns, Collection<String> others) {
    return columns.stream().filter(others::contains).toList();
  }

  private static String first(List<Row> rows) {
    return rows.size() + ": " + rows.subList(0, Math.min(4, rows.size()));
  }
}

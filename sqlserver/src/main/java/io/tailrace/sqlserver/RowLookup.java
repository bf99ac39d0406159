package io.tailrace.sqlserver;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Asks the server which of some listed rows a table has. No row comes back. */
public final class RowLookup {
  /** A longer list of constants takes the server much longer to compile. */
  private static final int ROWS_AT_ONCE = 1000;

  private final Queries queries;

  RowLookup(Queries queries) {
    this.queries = queries;
  }

  /**
   * The indexes of the listed rows that the table has, by the server's own comparison.
   *
   * @param listed for each row, one {@link ValueText} for each column
   */
  public List<Integer> present(
      TableName table, List<SourceColumn> columns, List<List<String>> listed) {
    List<Integer> found = new ArrayList<>();
    for (int from = 0; from < listed.size(); from += ROWS_AT_ONCE) {
      String rows =
          IntStream.range(from, Math.min(listed.size(), from + ROWS_AT_ONCE))
              .mapToObj(
                  row ->
                      "(%d, %s)"
                          .formatted(
                              row,
                              joined(
                                  columns,
                                  ", ",
                                  i -> constant(columns.get(i), listed.get(row).get(i)))))
              .collect(Collectors.joining(", "));
      String sql =
          "SELECT DISTINCT listed.place FROM (VALUES %s) AS listed (place, %s) JOIN %s AS c ON %s ORDER BY listed.place;"
              .formatted(
                  rows,
                  joined(columns, ", ", i -> "v" + i),
                  SqlBatch.name(table),
                  joined(columns, " AND ", i -> ChunkKey.name(columns.get(i)) + " = listed.v" + i));
      found.addAll(
          queries.read(
              SqlBatch.name(table),
              SqlBatch.of(sql).withoutTimeout(),
              results -> results.list(row -> row.getInt(1))));
    }
    return found;
  }

  /** In the column's own type, so that an index on it serves. */
  private static String constant(SourceColumn column, String text) {
    return ChunkKey.fromText(column, ChunkKey.spell(column, text));
  }

  private static String joined(
      List<SourceColumn> columns, String separator, IntFunction<String> part) {
    return IntStream.range(0, columns.size()).mapToObj(part).collect(Collectors.joining(separator));
  }
}

package io.tailrace.benchmarks.source;

import java.sql.SQLException;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** A table of four columns, of which the simulator can hold tens of millions of rows. */
public final class Payments {
  public static final String COLUMNS = "id, account, amount, note";

  private static final int STATEMENT_ROWS = 10_000;
  private static final int NEWEST_ROWS = 1000;

  /** A key's type, and how a row's number gives its key. */
  public enum Key {
    NUMBER("bigint", "%s"),

    /**
     * Random in its text, by which Tailrace sorts. Its last bytes, by which the server sorts, count
     * up, and that keeps loading quick.
     */
    GUID(
        "uniqueidentifier",
        "CAST(CAST(HASHBYTES('MD5', CAST(%1$s AS binary(6))) AS binary(10)) + CAST(%1$s AS binary(6)) AS uniqueidentifier)");

    private final String type;
    private final String expression;

    Key(String type, String expression) {
      this.type = type;
      this.expression = expression;
    }
  }

  private final Source source;
  private final String table;
  private final Key key;
  private final SplittableRandom random = new SplittableRandom(1);
  private int rows;

  /** Loads the rows before CDC is enabled. Nothing is captured yet. */
  public Payments(Source source, String table, Key key, int rows) throws SQLException {
    this.source = source;
    this.table = table;
    this.key = key;
    source.execute(
        "CREATE TABLE dbo.%s (id %s PRIMARY KEY, account int, amount decimal(12,2), note varchar(30))"
            .formatted(table, key.type));
    for (int left = rows; left > 0; left -= STATEMENT_ROWS) {
      insert(Math.min(left, STATEMENT_ROWS));
    }
    source.track(table);
  }

  public String table() {
    return table;
  }

  /** One transaction of new rows. */
  public void insert(int count) throws SQLException {
    source.execute(
        """
        INSERT dbo.%s SELECT %s, value %% 9973 * 7919 %% 100003, value %% 99991 * 0.37,
          CONCAT('payment ', value) FROM GENERATE_SERIES(%d, %d)"""
            .formatted(table, key.expression.formatted("value"), rows + 1, rows + count));
    rows += count;
  }

  /** One transaction that updates rows from all over the table. */
  public void updateRandom(int count) throws SQLException {
    update(count, 1);
  }

  public void updateNewest(int count) throws SQLException {
    update(count, Math.max(1, rows - NEWEST_ROWS));
  }

  private void update(int count, int lowest) throws SQLException {
    source.execute(
        "UPDATE p SET amount = amount + 1 FROM (VALUES %s) AS k (n) JOIN dbo.%s AS p ON p.id = %s"
            .formatted(
                random
                    .ints(lowest, rows + 1)
                    .distinct()
                    .limit(count)
                    .mapToObj(number -> "(" + number + ")")
                    .collect(Collectors.joining(",")),
                table,
                key.expression.formatted("k.n")));
  }
}

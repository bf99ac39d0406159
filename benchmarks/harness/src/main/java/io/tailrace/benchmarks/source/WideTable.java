package io.tailrace.benchmarks.source;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A table of 90 columns, of which two are {@code (max)} and a seventh of the values are null. */
public final class WideTable {
  public static final String TABLE = "wide";

  private static final int PLAIN_COLUMNS = 87;
  private static final int STATEMENT_ROWS = 20_000;

  /** A type, and a value made from a number. */
  private record Kind(String type, String value) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("int", "%s %% 1000"),
          new Kind("bigint", "%s"),
          new Kind("decimal(12,2)", "%s %% 1000000 * 0.01"),
          new Kind("varchar(20)", "CONCAT('code ', %s %% 50)"),
          new Kind("nvarchar(40)", "CONCAT(N'Straße ', %s %% 100000)"),
          new Kind("date", "DATEADD(day, %s %% 3000, CAST('2018-01-01' AS date))"),
          new Kind(
              "datetime2(3)",
              "DATEADD(second, %s %% 90000000, CAST('2022-01-01' AS datetime2(3)))"),
          new Kind("bit", "%s %% 2"),
          new Kind("float", "%s / 7e0"),
          new Kind("smallint", "%s %% 12"));

  private WideTable() {}

  public static void load(Source source, int rows) throws SQLException {
    List<String> columns = new ArrayList<>(List.of("id bigint PRIMARY KEY"));
    List<String> values = new ArrayList<>(List.of("value"));
    for (int i = 0; i < PLAIN_COLUMNS; i++) {
      Kind kind = KINDS.get(i % KINDS.size());
      String value =
          kind.value().formatted("(seed * %d %% 2147483647)".formatted(48_271 + 7919 * i));
      columns.add("c" + i + " " + kind.type());
      values.add("CASE WHEN seed %% 7 <> %d THEN %s END".formatted(i % 7, value));
    }
    columns.addAll(List.of("notes nvarchar(max)", "attachment varbinary(max)"));
    values.add("REPLICATE(CONCAT(N'A note on order ', seed, N'. '), seed % 16)");
    values.add(
        "CAST(REPLICATE(CAST(HASHBYTES('SHA2_256', CAST(seed AS binary(8))) AS varchar(32)), seed % 12) AS varbinary(max))");
    source.execute("CREATE TABLE dbo.wide (%s)".formatted(String.join(", ", columns)));
    for (int first = 1; first <= rows; first += STATEMENT_ROWS) {
      source.execute(
          """
          INSERT dbo.wide SELECT %s FROM (
            SELECT value, CAST(value AS bigint) * value %% 1000003 * 2141 + value AS seed
            FROM GENERATE_SERIES(%d, %d)) AS numbers"""
              .formatted(
                  String.join(", ", values), first, Math.min(rows, first + STATEMENT_ROWS - 1)));
    }
    source.track(TABLE);
    source.capture();
  }
}

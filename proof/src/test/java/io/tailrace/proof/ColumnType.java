package io.tailrace.proof;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * A type for a further column, with a few values. The model holds a value as the text that the
 * oracle reads from a data file, which is worked out here from the docs' table of types.
 */
enum ColumnType {
  BIT("bit", "true", "1", "false", "0"),
  TINYINT("tinyint", "255", "255", "0", "0"),
  SMALLINT("smallint", "-32768", "-32768", "7", "7"),
  BIGINT("bigint", "9223372036854775807", "9223372036854775807", "-1", "-1"),
  REAL("real", "1.5", "1.5", "-0.25", "-0.25"),
  FLOAT("float", "1.0E300", "1e300", "0.1", "0.1"),
  DECIMAL("decimal(9,2)", "-1234567.89", "-1234567.89", "0.01", "0.01"),
  NUMERIC(
      "numeric(38,10)",
      "1234567890123456789012345678.0123456789",
      "1234567890123456789012345678.0123456789",
      "-1.0000000000",
      "-1"),
  MONEY("money", "922337203685477.5807", "922337203685477.5807", "-0.0001", "-0.0001"),
  SMALLMONEY("smallmoney", "214748.3647", "214748.3647", "1.0000", "1"),
  CHAR("char(3)", "é  ", "'é'", "abc", "'abc'"),
  NCHAR("nchar(2)", "水 ", "N'水'", "😀", "N'😀'"),
  VARCHAR_MAX(
      "varchar(max)", "x".repeat(9000), "REPLICATE(CAST('x' AS varchar(max)), 9000)", "", "''"),
  XML("xml", "<a>1</a>", "N'<a>1</a>'", "<b/>", "N'<b/>'"),
  GUID(
      "uniqueidentifier",
      "6F9619FF-8B86-D011-B42D-00C04FC964FF",
      "'6F9619FF-8B86-D011-B42D-00C04FC964FF'",
      "00000000-0000-0000-0000-000000000001",
      "'00000000-0000-0000-0000-000000000001'"),
  HIERARCHYID("hierarchyid", "/1/2/", "'/1/2/'", "/", "'/'"),
  SQL_VARIANT("sql_variant", "5", "CAST(5 AS sql_variant)", "v", "CAST(N'v' AS sql_variant)"),
  BINARY("binary(2)", "ff00", "0xFF", "0001", "0x0001"),
  VARBINARY_MAX("varbinary(max)", "80ff", "0x80FF", "", "0x"),
  TIME(
      "time(7)",
      "23:59:59.999999900",
      "'23:59:59.9999999'",
      "00:00:00.000000100",
      "'00:00:00.0000001'"),
  DATE("date", "-719162", "'0001-01-01'", "1", "'1970-01-02'"),
  SMALLDATETIME(
      "smalldatetime", "60000000", "'1970-01-01T00:01:00'", "-60000000", "'1969-12-31T23:59:00'"),
  DATETIME("datetime", "10000", "'1970-01-01T00:00:00.010'", "-1000000", "'1969-12-31T23:59:59'"),
  DATETIME2(
      "datetime2(6)",
      "1",
      "'1970-01-01T00:00:00.000001'",
      "253402300799999999",
      "'9999-12-31T23:59:59.999999'"),
  DATETIMEOFFSET(
      "datetimeoffset(3)",
      "1000",
      "'1970-01-01T02:00:00.001+02:00'",
      "3600000000",
      "'1970-01-01T00:00:00-01:00'");

  private static final String PREFIX = "as_";

  final String sql;

  @SuppressWarnings("ImmutableEnumChecker") // Map.of gives an immutable map.
  private final Map<String, String> literals;

  ColumnType(String sql, String value, String literal, String otherValue, String otherLiteral) {
    this.sql = sql;
    this.literals = Map.of(value, literal, otherValue, otherLiteral);
  }

  static Optional<ColumnType> of(String column) {
    return column.startsWith(PREFIX)
        ? Optional.of(valueOf(column.substring(PREFIX.length()).toUpperCase(Locale.ROOT)))
        : Optional.empty();
  }

  String column() {
    return PREFIX + name().toLowerCase(Locale.ROOT);
  }

  String draw(SplittableRandom random) {
    return Dice.pick(random, literals.keySet().stream().sorted().toList());
  }

  /** Cast, since the rows of one {@code VALUES} must agree in their types. */
  String literal(String value) {
    return "CAST(%s AS %s)".formatted(literals.get(value), sql);
  }
}

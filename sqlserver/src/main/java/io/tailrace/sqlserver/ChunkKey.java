package io.tailrace.sqlserver;

import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.spi.SnapshotSplit;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The columns that cut a table into chunks. Only the server compares their values: it has its own
 * order for GUIDs and for text. A bound travels as text that converts back to exactly its value.
 */
record ChunkKey(List<SourceColumn> columns) {
  /** A chunk is read as one seek for each pair of columns, so a long key is cut by its start. */
  private static final int MOST_COLUMNS = 3;

  /** No bound of a chunk holds a null, so a column that allows it serves only alone. */
  static ChunkKey of(List<SourceColumn> key) {
    List<SourceColumn> usable = ofSpans(key).columns();
    return new ChunkKey(
        !usable.isEmpty() && usable.get(0).nullable()
            ? usable.subList(0, 1)
            : usable.stream().takeWhile(column -> !column.nullable()).toList());
  }

  /** For the bounds of a {@link KeySpan}, which may hold nulls. */
  static ChunkKey ofSpans(List<SourceColumn> key) {
    return new ChunkKey(
        key.stream()
            .takeWhile(column -> !column.type().name().equals("sql_variant"))
            .limit(MOST_COLUMNS)
            .toList());
  }

  String names() {
    return columns.stream().map(ChunkKey::name).collect(Collectors.joining(", "));
  }

  String asText() {
    return columns.stream().map(ChunkKey::asText).collect(Collectors.joining(", "));
  }

  /**
   * Conditions that share no row and together are the chunk. T-SQL has no comparison of rows, and
   * one condition with ORs would seek on the first column alone.
   */
  List<String> conditions(SnapshotSplit chunk) {
    List<String> conditions = ranges(chunk);
    // Nulls sort first, and meet no comparison.
    if (chunk.after().isEmpty() && !chunk.through().isEmpty() && columns.get(0).nullable()) {
      conditions.add(0, names() + " IS NULL");
    }
    return conditions;
  }

  /** The same for the rows whose key can be a bound. */
  List<String> conditionsOfBounds(SnapshotSplit chunk) {
    String notNull = columns.get(0).nullable() ? " AND %s IS NOT NULL".formatted(names()) : "";
    return ranges(chunk).stream().map(range -> range + notNull).toList();
  }

  private List<String> ranges(SnapshotSplit chunk) {
    List<String> conditions = new ArrayList<>();
    List<String> lowerSides = new ArrayList<>(sides(chunk.after(), ">", ">"));
    // In key order, so that the rows mostly arrive sorted.
    Collections.reverse(lowerSides);
    for (String lower : lowerSides) {
      for (String upper : sides(chunk.through(), "<", "<=")) {
        conditions.add(lower + " AND " + upper);
      }
    }
    return conditions;
  }

  private List<String> sides(List<String> bound, String comparison, String lastComparison) {
    if (bound.isEmpty()) {
      return List.of("1 = 1");
    }
    List<String> sides = new ArrayList<>();
    StringBuilder equalPrefix = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      String name = name(columns.get(i));
      String value = fromText(columns.get(i), bound.get(i));
      String operator = i == columns.size() - 1 ? lastComparison : comparison;
      sides.add("%s%s %s %s".formatted(equalPrefix, name, operator, value));
      equalPrefix.append(name).append(" = ").append(value).append(" AND ");
    }
    return sides;
  }

  static String name(SourceColumn column) {
    return "c." + SqlBatch.name(column.name());
  }

  static String asText(SourceColumn column) {
    String value = name(column);
    if (isText(column)) {
      // As bytes, because the driver replaces half a surrogate pair.
      value = "CAST(%s AS nvarchar(4000))".formatted(value);
    }
    return travelsAsBytes(column)
        ? "CONVERT(varchar(max), CAST(%s AS varbinary(8000)), 1)".formatted(value)
        : "CONVERT(varchar(100), %s%s)".formatted(value, style(column));
  }

  /** A bound from the way that people write its value: ISO text for a time, hex for bytes. */
  static String spell(SourceColumn column, String value) {
    if (isText(column)) {
      return "0x" + HexFormat.of().formatHex(value.getBytes(StandardCharsets.UTF_16LE));
    }
    // A datetime takes no more than three digits of a second, not even zeros.
    return isTime(column) ? value.replace('T', ' ').replaceFirst("(\\.\\d{3})0+$", "$1") : value;
  }

  static String fromText(SourceColumn column, String text) {
    String type = column.type().name().equals("timestamp") ? "binary(8)" : column.type().toString();
    if (!travelsAsBytes(column)) {
      return "CONVERT(%s, %s%s)"
          .formatted(type, SqlBatch.text(text), isTime(column) ? ", 121" : "");
    }
    String value = "0x" + HexFormat.of().formatHex(HexFormat.of().parseHex(text.substring(2)));
    if (isText(column)) {
      // The collation comes first: a cast to varchar uses the code page of its input.
      value = "CAST(%s AS nvarchar(4000)) COLLATE %s".formatted(value, collation(column));
    }
    return "CAST(%s AS %s)".formatted(value, type);
  }

  /** A collation's name cannot be quoted. */
  private static String collation(SourceColumn column) {
    return String.valueOf(column.collation()).replaceAll("\\W", "");
  }

  private static String style(SourceColumn column) {
    return switch (column.type().name()) {
      case "money", "smallmoney" -> ", 2";
      case "float", "real" -> ", 3";
      default -> isTime(column) ? ", 121" : "";
    };
  }

  private static boolean isText(SourceColumn column) {
    return column.collation() != null;
  }

  private static boolean isTime(SourceColumn column) {
    return Set.of("date", "time", "smalldatetime", "datetime", "datetime2", "datetimeoffset")
        .contains(column.type().name());
  }

  private static boolean travelsAsBytes(SourceColumn column) {
    return isText(column)
        || Set.of("binary", "varbinary", "timestamp", "hierarchyid").contains(column.type().name());
  }
}

package io.tailrace.cli.sql;

import io.tailrace.cli.sql.ResultPrinter.Column;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** Reads a result's values into the few kinds that {@link ResultPrinter} takes. */
final class ResultValues {
  private static final Pattern NUMERIC =
      Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\\([\\d,]+\\)");
  private static final Pattern LOCAL_TIMESTAMP = Pattern.compile("TIMESTAMP(_\\w+)?");

  private final ResultSet result;
  private final List<Column> columns = new ArrayList<>();
  private final BitSet localTimestamps = new BitSet();

  ResultValues(ResultSet result) throws SQLException {
    this.result = result;
    ResultSetMetaData description = result.getMetaData();
    for (int i = 1; i <= description.getColumnCount(); i++) {
      String type = description.getColumnTypeName(i);
      columns.add(new Column(description.getColumnLabel(i), NUMERIC.matcher(type).matches()));
      localTimestamps.set(i, LOCAL_TIMESTAMP.matcher(type).matches());
    }
  }

  List<Column> columns() {
    return columns;
  }

  List<@Nullable Object> row() throws SQLException {
    List<@Nullable Object> row = new ArrayList<>(columns.size());
    for (int i = 1; i <= columns.size(); i++) {
      // A java.sql.Timestamp would move a time that this machine's zone skips.
      row.add(
          plain(
              localTimestamps.get(i)
                  ? result.getObject(i, LocalDateTime.class)
                  : result.getObject(i)));
    }
    return row;
  }

  private static @Nullable Object plain(@Nullable Object value) throws SQLException {
    if (value == null || value instanceof Boolean || value instanceof Number) {
      return value;
    } else if (value instanceof Timestamp timestamp) {
      return plain(timestamp.toLocalDateTime());
    } else if (value instanceof LocalDateTime time) {
      return time.toLocalDate() + " " + plain(time.toLocalTime());
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof OffsetDateTime time) {
      return plain(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()) + "Z";
    } else if (value instanceof Blob blob) {
      byte[] bytes = blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
      return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
    } else if (value instanceof DuckDBStruct struct) {
      return plain(struct.getMap());
    } else if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        members.put(String.valueOf(plain(member.getKey())), plain(member.getValue()));
      }
      return members;
    } else if (value instanceof java.sql.Array array) {
      List<@Nullable Object> items = new ArrayList<>();
      for (Object item : (Object[]) array.getArray()) {
        items.add(plain(item));
      }
      return items;
    }
    return value.toString();
  }
}

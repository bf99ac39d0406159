package io.tailrace.core.apply;

import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.TableLayout;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One key whose rows are not the same in the lake and in the source.
 *
 * @param key the key's values by column; all values for a table with no key. A value is a number, a
 *     boolean, null or text, and long text is cut short.
 * @param columns those that differ, where each side has one row
 */
public record Difference(
    Map<String, @Nullable Object> key, long lakeRows, long sourceRows, List<String> columns) {
  private static final int LONGEST_VALUE = 100;

  public enum Kind {
    /** The lake has fewer rows than the source. */
    MISSING,
    EXTRA,
    CHANGED
  }

  public Kind kind() {
    return lakeRows < sourceRows ? Kind.MISSING : lakeRows > sourceRows ? Kind.EXTRA : Kind.CHANGED;
  }

  static Map<String, @Nullable Object> keyOf(Row row, TableLayout layout) {
    Map<String, @Nullable Object> key = new LinkedHashMap<>();
    for (int column : layout.identity()) {
      key.put(
          layout.columns().get(column).name(),
          shown(Values.get(row.batch().column(column), row.index())));
    }
    return key;
  }

  private static @Nullable Object shown(@Nullable Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    }
    String text =
        value instanceof byte[] bytes
            ? "0x"
                + HexFormat.of()
                    .withUpperCase()
                    .formatHex(bytes, 0, Math.min(bytes.length, LONGEST_VALUE))
            : value.toString();
    return text.codePointCount(0, text.length()) <= LONGEST_VALUE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_VALUE)) + "…";
  }
}

package io.tailrace.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The least and greatest values of a column, as Delta's statistics spell them. Readers skip files
 * by these, so a bound that cannot be given truly is left out.
 */
final class ColumnBounds {
  private static final int PREFIX_CHARACTERS = 32;

  /** More than the prefix can take in UTF-8, so that a value cut here is cut again as text. */
  private static final int KEPT_BYTES = 4 * (PREFIX_CHARACTERS + 2);

  private static final int LAST_YEAR = 9999;
  private static final DateTimeFormatter MICROSECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS", Locale.ROOT);

  private final DataType type;
  private long nullCount;
  private boolean seen;
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;
  private byte[] leastBytes = {};
  private byte[] greatestBytes = {};

  ColumnBounds(DataType type) {
    this.type = type;
  }

  long nullCount() {
    return nullCount;
  }

  void countNulls(Vector values) {
    nullCount += values.nullCount();
  }

  void include(Vector values) {
    if (type.heldAsBytes()) {
      includeBytes(values);
      return;
    }
    boolean floating = type.equals(DataType.FLOAT) || type.equals(DataType.DOUBLE);
    for (int row = 0; row < values.size(); row++) {
      if (!values.isNull(row)) {
        long value = floating ? ordered(values.getLong(row)) : values.getLong(row);
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
        seen = true;
      }
    }
  }

  /** The lower and the upper bound, or neither. */
  List<JsonNode> bounds() {
    JsonNode lower = seen ? spell(least, leastBytes, false) : null;
    JsonNode upper = seen ? spell(greatest, greatestBytes, true) : null;
    return lower == null || upper == null ? List.of() : List.of(lower, upper);
  }

  private void includeBytes(Vector values) {
    if (type.equals(DataType.BINARY)) {
      return;
    }
    // The last first, since a column that ascends would else give a new bound in each row.
    if (values.size() > 0) {
      includeBytes(values, values.size() - 1);
    }
    for (int row = 0; row < values.size(); row++) {
      includeBytes(values, row);
    }
  }

  private void includeBytes(Vector values, int row) {
    if (values.isNull(row)) {
      return;
    }
    if (!seen || compare(values, row, leastBytes) < 0) {
      leastBytes = kept(values, row);
    }
    if (!seen || compare(values, row, greatestBytes) > 0) {
      greatestBytes = kept(values, row);
    }
    seen = true;
  }

  private int compare(Vector values, int row, byte[] bound) {
    if (values.end(row) > values.start(row) && bound.length > 0) {
      byte first = values.bytes()[values.start(row)];
      if (first != bound[0]) {
        return type.kind() == DataType.Kind.DECIMAL
            ? Byte.compare(first, bound[0])
            : Byte.compareUnsigned(first, bound[0]);
      }
    }
    return values.compareBytes(row, bound);
  }

  private static byte[] kept(Vector values, int row) {
    int start = values.start(row);
    return Arrays.copyOfRange(
        values.bytes(), start, start + Math.min(values.end(row) - start, KEPT_BYTES));
  }

  /** Between a double's bits and a long of the same order, either way. NaN lies at the ends. */
  private static long ordered(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  private @Nullable JsonNode spell(long value, byte[] bytes, boolean upper) {
    return switch (type.kind()) {
      case BOOLEAN, BINARY -> null;
      case SHORT, INTEGER, LONG -> LongNode.valueOf(value);
      case FLOAT, DOUBLE -> {
        double number = Double.longBitsToDouble(ordered(value));
        yield Double.isFinite(number) ? DoubleNode.valueOf(number) : null;
      }
      case DECIMAL ->
          DecimalNode.valueOf(
              new BigDecimal(
                  type.heldAsBytes() ? new BigInteger(bytes) : BigInteger.valueOf(value),
                  type.scale()));
      case STRING -> spellText(bytes, upper);
      case DATE -> {
        LocalDate date = LocalDate.ofEpochDay(value);
        yield inCalendar(date.getYear(), date.toString());
      }
      case TIMESTAMP, TIMESTAMP_NTZ -> {
        LocalDateTime time = LocalDateTime.ofInstant(Values.instant(value), ZoneOffset.UTC);
        String zone = type.equals(DataType.TIMESTAMP) ? "Z" : "";
        yield inCalendar(time.getYear(), MICROSECONDS.format(time) + zone);
      }
    };
  }

  private static @Nullable JsonNode inCalendar(int year, String text) {
    return year >= 1 && year <= LAST_YEAR ? TextNode.valueOf(text) : null;
  }

  private static @Nullable JsonNode spellText(byte[] bytes, boolean upper) {
    int[] characters = new String(bytes, StandardCharsets.UTF_8).codePoints().toArray();
    int count = Math.min(characters.length, PREFIX_CHARACTERS);
    String prefix = new String(characters, 0, count);
    byte[] encoded = prefix.getBytes(StandardCharsets.UTF_8);
    if (!Arrays.equals(encoded, Arrays.copyOf(bytes, encoded.length))) {
      return null;
    }
    if (!upper || count == characters.length) {
      return TextNode.valueOf(prefix);
    }
    for (int last = count - 1; last >= 0; last--) {
      int raised = characters[last] + 1;
      if (raised <= Character.MAX_CODE_POINT && raised != Character.MIN_SURROGATE) {
        return TextNode.valueOf(new String(characters, 0, last) + Character.toString(raised));
      }
    }
    return null;
  }
}

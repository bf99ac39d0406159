package io.tailrace.delta;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.delta.log.Json;
import io.tailrace.parquet.Leaf;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bounds on a file's keys from Delta's statistics, whichever program wrote those. */
final class KeyBounds {
  /** delta-rs passes decimals through a double. */
  private static final int EXACT_DECIMAL_DIGITS = 15;

  private static final long MICROS_PER_MILLI = 1000;

  private KeyBounds() {}

  static Optional<KeyRange> of(String statistics, List<Leaf> keyColumns) {
    JsonNode root = Json.parse(statistics);
    List<Vector> lower = new ArrayList<>();
    List<Vector> upper = new ArrayList<>();
    for (Leaf leaf : keyColumns) {
      Vector least = bound(root.path("minValues").path(leaf.name()), leaf.type(), false);
      Vector greatest = bound(root.path("maxValues").path(leaf.name()), leaf.type(), true);
      if (least == null || greatest == null) {
        break;
      }
      boolean noNulls = root.path("nullCount").path(leaf.name()).asLong(-1) == 0;
      lower.add(noNulls ? least : Values.nulls(leaf.type(), 1));
      upper.add(greatest);
    }
    return lower.isEmpty()
        ? Optional.empty()
        : Optional.of(new KeyRange(key(lower), key(upper).aboveExtensions()));
  }

  private static Key key(List<Vector> columns) {
    return Key.at(KeyEncoder.encode(columns), 0);
  }

  private static @Nullable Vector bound(JsonNode value, DataType type, boolean upper) {
    if (!value.isNumber() && !value.isTextual()) {
      return null;
    }
    String text = value.asText();
    Vector bound = new Vector(type, 1);
    // Most writers cut timestamps to milliseconds.
    long margin = upper ? MICROS_PER_MILLI : -MICROS_PER_MILLI;
    try {
      switch (type.kind()) {
        case SHORT, INTEGER, LONG -> bound.addLong(Long.parseLong(text));
        case DATE -> bound.addLong(LocalDate.parse(text).toEpochDay());
        case TIMESTAMP ->
            bound.addLong(Values.micros(OffsetDateTime.parse(text).toInstant()) + margin);
        case TIMESTAMP_NTZ ->
            bound.addLong(Values.micros(LocalDateTime.parse(text.replace(' ', 'T'))) + margin);
        case STRING -> bound.addBytes(upper ? above(text) : text.getBytes(StandardCharsets.UTF_8));
        case DECIMAL -> {
          if (type.precision() <= EXACT_DECIMAL_DIGITS) {
            Values.addDecimal(bound, new BigDecimal(text));
          }
        }
        case BOOLEAN, BINARY, FLOAT, DOUBLE -> {
          // The first two have no bounds, and those of the others may leave out NaN.
        }
      }
    } catch (DateTimeException | ArithmeticException | NumberFormatException e) {
      return null;
    }
    return bound.size() == 0 ? null : bound;
  }

  /** Above all that starts with the text, which may have been cut and given a closing mark. */
  private static byte[] above(String text) {
    int end = text.length();
    while (end > 0
        && (text.charAt(end - 1) == 0x7F || text.charAt(end - 1) >= Character.MIN_SURROGATE)) {
      end--;
    }
    byte[] prefix = text.substring(0, end).getBytes(StandardCharsets.UTF_8);
    byte[] above = Arrays.copyOf(prefix, prefix.length + 1);
    above[prefix.length] = (byte) 0xFF;
    return above;
  }
}

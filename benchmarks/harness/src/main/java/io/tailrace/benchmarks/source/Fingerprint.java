package io.tailrace.benchmarks.source;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A count of rows, and a sum of their hashes that does not depend on their order. */
public record Fingerprint(int columns, long rows, long sum) {
  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  static Fingerprint of(ResultSet result) throws SQLException {
    int[] types = new int[result.getMetaData().getColumnCount()];
    for (int i = 0; i < types.length; i++) {
      types[i] = result.getMetaData().getColumnType(i + 1);
    }
    long rows = 0;
    long sum = 0;
    while (result.next()) {
      long hash = 0;
      for (int i = 0; i < types.length; i++) {
        hash =
            include(
                hash,
                switch (types[i]) {
                  case Types.DATE -> result.getObject(i + 1, LocalDate.class);
                  case Types.TIMESTAMP -> result.getObject(i + 1, LocalDateTime.class);
                  default -> result.getObject(i + 1);
                });
      }
      rows++;
      sum += hash;
    }
    return new Fingerprint(types.length, rows, sum);
  }

  public Fingerprint plus(Fingerprint other) {
    return new Fingerprint(columns, rows + other.rows, sum + other.sum);
  }

  /** The hash of a row so far, with its next value. */
  public static long include(long hash, @Nullable Object value) {
    long mixed = (hash + 1 + hash(value)) * ODD_MULTIPLIER;
    return mixed ^ (mixed >>> 29);
  }

  private static long hash(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer || value instanceof Short) {
      return ((Number) value).longValue();
    }
    if (value instanceof byte[] bytes) {
      return Arrays.hashCode(bytes);
    }
    return value == null ? Long.MIN_VALUE : value.hashCode();
  }
}

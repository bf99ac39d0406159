package io.tailrace.simulator.value;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;

/** The byte layouts that casts to binary and the wire protocol have in common. */
public final class StoredForm {
  private static final long DAY_OF_YEAR_1 = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long DAY_OF_1900 = Temporals.BASE_DATE.toEpochDay();

  private StoredForm() {}

  /** The first three groups are byte-reversed. */
  public static byte[] guid(UUID guid) {
    long high = guid.getMostSignificantBits();
    return little(16)
        .putInt((int) (high >>> 32))
        .putShort((short) (high >>> 16))
        .putShort((short) high)
        .putLong(Long.reverseBytes(guid.getLeastSignificantBits()))
        .array();
  }

  public static UUID guid(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long high = ((long) in.getInt() << 32) | ((long) in.getChar() << 16) | in.getChar();
    return new UUID(high, Long.reverseBytes(in.getLong()));
  }

  /** The absolute value, lowest byte first. */
  public static byte[] magnitude(BigInteger value, int size) {
    byte[] bigEndian = value.abs().toByteArray();
    byte[] bytes = new byte[size];
    for (int i = 0; i < Math.min(size, bigEndian.length); i++) {
      bytes[i] = bigEndian[bigEndian.length - 1 - i];
    }
    return bytes;
  }

  public static BigInteger magnitude(byte[] bytes) {
    byte[] bigEndian = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      bigEndian[i] = bytes[bytes.length - 1 - i];
    }
    return new BigInteger(1, bigEndian);
  }

  /** Days since 1900 in the high half of the type's size; ticks or minutes in the low half. */
  public static long legacyDateTime(LocalDateTime value, SqlType type) {
    long days = value.toLocalDate().toEpochDay() - DAY_OF_1900;
    LocalTime time = value.toLocalTime();
    return type.kind() == TypeKind.DATETIME
        ? (days << 32) | Temporals.ticks(time.toNanoOfDay())
        : (days << 16) | (time.toSecondOfDay() / 60);
  }

  public static LocalDateTime legacyDateTime(long bits, SqlType type) {
    if (type.kind() == TypeKind.DATETIME) {
      return LocalDate.ofEpochDay(DAY_OF_1900 + (bits >> 32))
          .atTime(LocalTime.ofNanoOfDay(Temporals.nanosOfTicks(bits & 0xFFFFFFFFL)));
    }
    return LocalDate.ofEpochDay(DAY_OF_1900 + ((bits >> 16) & 0xFFFF))
        .atTime(LocalTime.ofSecondOfDay((bits & 0xFFFF) * 60));
  }

  /** For date, time, datetime2 and datetimeoffset: time, date and offset, as far as it has them. */
  public static byte[] temporal(Object value, SqlType type) {
    byte[] bytes = new byte[type.length()];
    LocalDateTime moment =
        value instanceof OffsetDateTime zoned
            ? zoned.toLocalDateTime().minusSeconds(zoned.getOffset().getTotalSeconds())
            : Temporals.local(value);
    int timeSize = timeSize(type);
    put(bytes, 0, timeSize, moment.toLocalTime().toNanoOfDay() / Temporals.unitNanos(type.scale()));
    if (type.kind() != TypeKind.TIME) {
      put(bytes, timeSize, 3, moment.toLocalDate().toEpochDay() - DAY_OF_YEAR_1);
    }
    if (value instanceof OffsetDateTime zoned) {
      put(bytes, timeSize + 3, 2, zoned.getOffset().getTotalSeconds() / 60);
    }
    return bytes;
  }

  public static Object temporal(byte[] bytes, SqlType type) {
    int timeSize = timeSize(type);
    LocalTime time =
        LocalTime.ofNanoOfDay(get(bytes, 0, timeSize) * Temporals.unitNanos(type.scale()));
    if (type.kind() == TypeKind.TIME) {
      return time;
    }
    LocalDate date = LocalDate.ofEpochDay(DAY_OF_YEAR_1 + get(bytes, timeSize, 3));
    return switch (type.kind()) {
      case DATE -> date;
      case DATETIME2 -> date.atTime(time);
      default ->
          OffsetDateTime.of(date, time, ZoneOffset.UTC)
              .withOffsetSameInstant(
                  ZoneOffset.ofTotalSeconds(60 * (short) get(bytes, timeSize + 3, 2)));
    };
  }

  private static int timeSize(SqlType type) {
    return type.length()
        - switch (type.kind()) {
          case TIME -> 0;
          case DATETIMEOFFSET -> 5;
          default -> 3;
        };
  }

  private static void put(byte[] bytes, int start, int size, long value) {
    for (int i = 0; i < size; i++) {
      bytes[start + i] = (byte) (value >> (8 * i));
    }
  }

  private static long get(byte[] bytes, int start, int size) {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value |= (bytes[start + i] & 0xFFL) << (8 * i);
    }
    return value;
  }

  private static ByteBuffer little(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}

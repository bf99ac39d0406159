package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;

/** Converts any value to the bytes that CAST gives, and back. */
final class BinaryConversions {
  private static final SqlType BYTES = SqlType.varbinary(SqlType.MAX);

  private BinaryConversions() {}

  static byte[] toBinary(Object value, SqlType from, SqlType to, int style) {
    TypeKind source = from.kind();
    byte[] bytes = bytes(value, from, style);
    if (to.length() == SqlType.MAX) {
      return bytes;
    }
    int length = to.kind().isPadded() ? to.length() : Math.min(to.length(), bytes.length);
    if (length == bytes.length) {
      return bytes;
    }
    return source.isNumber() || source.isLegacyDateTime()
        ? fitOnTheLeft(bytes, length)
        : Arrays.copyOf(bytes, length);
  }

  private static byte[] fitOnTheLeft(byte[] bytes, int length) {
    byte[] fitted = new byte[length];
    int kept = Math.min(length, bytes.length);
    System.arraycopy(bytes, bytes.length - kept, fitted, length - kept, kept);
    return fitted;
  }

  private static byte[] bytes(Object value, SqlType from, int style) {
    TypeKind source = from.kind();
    if (value instanceof byte[] bytes) {
      return bytes;
    } else if (value instanceof String text) {
      if (source == TypeKind.XML) {
        return Utf16.encode('\uFEFF' + text);
      } else if (style == 1 || style == 2) {
        return fromHex(text, from, style);
      }
      return source.isUnicode() ? Utf16.encode(text) : text.getBytes(from.collation().charset());
    } else if (value instanceof UUID guid) {
      return StoredForm.guid(guid);
    } else if (source.isDecimal()) {
      BigInteger unscaled = ((BigDecimal) value).unscaledValue();
      int size = (int) Values.dataLength(from, value) - 1;
      return ByteBuffer.allocate(4 + size)
          .put((byte) from.precision())
          .put((byte) from.scale())
          .put((byte) 0)
          .put((byte) (unscaled.signum() < 0 ? 0 : 1))
          .put(StoredForm.magnitude(unscaled, size))
          .array();
    } else if (source.isTemporal() && !source.isLegacyDateTime()) {
      byte[] stored = StoredForm.temporal(value, from);
      return source == TypeKind.DATE
          ? stored
          : ByteBuffer.allocate(1 + stored.length).put((byte) from.scale()).put(stored).array();
    }
    long bits =
        switch (source) {
          case REAL -> Float.floatToIntBits((Float) value);
          case FLOAT -> Double.doubleToLongBits((Double) value);
          case DATETIME, SMALLDATETIME -> StoredForm.legacyDateTime((LocalDateTime) value, from);
          default -> Numbers.decimal(value).unscaledValue().longValue();
        };
    return fitOnTheLeft(ByteBuffer.allocate(8).putLong(bits).array(), from.length());
  }

  private static byte[] fromHex(String text, SqlType from, int style) {
    String digits =
        style == 2 ? text : text.regionMatches(true, 0, "0x", 0, 2) ? text.substring(2) : "?";
    try {
      return HexFormat.of().parseHex(Values.trimEnd(digits));
    } catch (IllegalArgumentException e) {
      throw Numbers.cannotConvert(from.kind().sqlName(), BYTES.kind().sqlName());
    }
  }

  static Object fromBinary(byte[] bytes, SqlType to) {
    TypeKind target = to.kind();
    if (target == TypeKind.UNIQUEIDENTIFIER) {
      return StoredForm.guid(Arrays.copyOf(bytes, 16));
    } else if (target == TypeKind.XML) {
      boolean utf16 = bytes.length >= 2 && (bytes[0] == (byte) 0xFF || bytes[1] == 0);
      return XmlText.normalize(
          utf16 ? Utf16.decode(bytes) : new String(bytes, StandardCharsets.UTF_8), false);
    } else if (target == TypeKind.HIERARCHYID) {
      return HierarchyId.read(bytes).bytes();
    } else if (target.isClr()) {
      return Spatial.read(bytes, target).bytes();
    } else if (target.isDecimal()) {
      if (bytes.length < 5
          || bytes[0] < 1
          || bytes[0] > 38
          || bytes[1] < 0
          || bytes[1] > bytes[0]) {
        throw Numbers.cannotConvert("varbinary", "numeric");
      }
      BigDecimal magnitude =
          new BigDecimal(
              StoredForm.magnitude(Arrays.copyOfRange(bytes, 4, bytes.length)), bytes[1]);
      return Numbers.exact(bytes[3] == 0 ? magnitude.negate() : magnitude, "numeric", to);
    } else if (target.isTemporal()) {
      return temporal(bytes, to);
    }
    long bits = new BigInteger(fitOnTheLeft(bytes, to.length())).longValue();
    return switch (target) {
      case BIT -> bits != 0;
      case TINYINT -> (int) bits & 0xFF;
      case MONEY, SMALLMONEY -> BigDecimal.valueOf(bits, 4);
      default -> Numbers.integer(bits, to);
    };
  }

  private static Object temporal(byte[] bytes, SqlType to) {
    try {
      if (to.kind().isLegacyDateTime()) {
        return Temporals.convert(
            StoredForm.legacyDateTime(
                new BigInteger(fitOnTheLeft(bytes, to.length())).longValue(), to),
            to);
      }
      int start = to.kind() == TypeKind.DATE ? 0 : 1;
      if (bytes.length > 0 && (start == 0 || (bytes[0] >= 0 && bytes[0] <= 7))) {
        SqlType stored = start == 0 ? to : SqlType.temporal(to.kind(), bytes[0]);
        if (bytes.length >= start + stored.length()) {
          return Temporals.convert(
              StoredForm.temporal(Arrays.copyOfRange(bytes, start, bytes.length), stored), to);
        }
      }
      throw TemporalParser.failed();
    } catch (DateTimeException e) {
      throw TemporalParser.failed();
    }
  }
}

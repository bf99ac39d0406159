package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The order, equality and size of values. */
public final class Values {
  private static final SqlType ANY_TEXT = SqlType.nvarchar(SqlType.MAX);

  private Values() {}

  /** The order of ORDER BY and of indexes: NULL comes first and equals itself. */
  public static Comparator<@Nullable Object> comparator(SqlType type) {
    Comparator<Object> order =
        switch (type.kind()) {
          case BIT -> (a, b) -> Boolean.compare((Boolean) a, (Boolean) b);
          case NULL, TINYINT, SMALLINT, INT, BIGINT ->
              (a, b) -> Long.compare(((Number) a).longValue(), ((Number) b).longValue());
          case DECIMAL, NUMERIC, MONEY, SMALLMONEY ->
              (a, b) -> ((BigDecimal) a).compareTo((BigDecimal) b);
          case REAL, FLOAT ->
              (a, b) -> Double.compare(withoutNegativeZero(a), withoutNegativeZero(b));
          case DATE -> (a, b) -> ((LocalDate) a).compareTo((LocalDate) b);
          case TIME -> (a, b) -> ((LocalTime) a).compareTo((LocalTime) b);
          case SMALLDATETIME, DATETIME, DATETIME2 ->
              (a, b) -> ((LocalDateTime) a).compareTo((LocalDateTime) b);
          case DATETIMEOFFSET ->
              (a, b) ->
                  OffsetDateTime.timeLineOrder().compare((OffsetDateTime) a, (OffsetDateTime) b);
          case CHAR, VARCHAR, TEXT, NCHAR, NVARCHAR, NTEXT -> {
            TextOrder text = type.collation().order(type.kind().isUnicode());
            yield (a, b) -> text.compare((String) a, (String) b);
          }
          case XML -> (a, b) -> ((String) a).compareTo((String) b);
          case BINARY, VARBINARY, IMAGE, ROWVERSION, HIERARCHYID, GEOMETRY, GEOGRAPHY ->
              (a, b) -> compareBytes((byte[]) a, (byte[]) b);
          case UNIQUEIDENTIFIER -> (a, b) -> compareGuids((UUID) a, (UUID) b);
          case SQL_VARIANT -> (a, b) -> compareVariants((Variant) a, (Variant) b);
        };
    return (a, b) ->
        a == null || b == null ? Boolean.compare(a != null, b != null) : order.compare(a, b);
  }

  /** An object whose equals and hashCode agree with {@link #comparator}; null for NULL. */
  public static @Nullable Object hashKey(SqlType type, @Nullable Object value) {
    if (value instanceof String text) {
      return type.kind() == TypeKind.XML
          ? text
          : type.collation().order(type.kind().isUnicode()).key(text);
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes, 0, significantLength(bytes));
    } else if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros();
    } else if (value instanceof Double || value instanceof Float) {
      return withoutNegativeZero(value);
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    } else if (value instanceof Variant variant) {
      SqlType family = family(variant.type());
      return Arrays.asList(family, hashKey(family, inFamily(variant)));
    }
    return value;
  }

  /** The bytes that a value takes, as DATALENGTH gives them. */
  public static long dataLength(SqlType type, Object value) {
    if (value instanceof String text) {
      return type.kind().isUnicode() || type.kind() == TypeKind.XML
          ? 2L * text.length()
          : type.collation().byteLength(text);
    } else if (value instanceof byte[] bytes) {
      return bytes.length;
    } else if (value instanceof Variant variant) {
      return dataLength(variant.type(), variant.value());
    } else if (type.kind().isDecimal()) {
      return 5
          + 4L * (Math.max(0, ((BigDecimal) value).unscaledValue().abs().bitLength() - 1) / 32);
    }
    return type.length();
  }

  /** A value as an error message shows it. */
  public static String display(SqlType type, @Nullable Object value) {
    if (value == null) {
      return "<NULL>";
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof Variant variant) {
      return display(variant.type(), variant.value());
    }
    return String.valueOf(Conversions.explicit(type, ANY_TEXT).convert(value));
  }

  /** The text without trailing spaces. Other white space stays. */
  public static String trimEnd(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static double withoutNegativeZero(Object number) {
    return ((Number) number).doubleValue() + 0.0;
  }

  /** The shorter value is padded with zeros, so 0x01 equals 0x0100. */
  private static int compareBytes(byte[] left, byte[] right) {
    if (left.length == right.length) {
      return Arrays.compareUnsigned(left, right);
    }
    return Arrays.compareUnsigned(
        left, 0, significantLength(left), right, 0, significantLength(right));
  }

  private static int significantLength(byte[] bytes) {
    int length = bytes.length;
    while (length > 0 && bytes[length - 1] == 0) {
      length--;
    }
    return length;
  }

  /** The last group counts most, then the fourth, then the first eight bytes from the right. */
  private static int compareGuids(UUID left, UUID right) {
    int order =
        Long.compareUnsigned(
            Long.rotateLeft(left.getLeastSignificantBits(), 16),
            Long.rotateLeft(right.getLeastSignificantBits(), 16));
    return order != 0
        ? order
        : Long.compareUnsigned(
            Long.reverseBytes(left.getMostSignificantBits()),
            Long.reverseBytes(right.getMostSignificantBits()));
  }

  /** Variants compare by value within a family of types, and otherwise by family. */
  private static int compareVariants(Variant left, Variant right) {
    SqlType leftFamily = family(left.type());
    SqlType rightFamily = family(right.type());
    int order = Integer.compare(familyRank(leftFamily), familyRank(rightFamily));
    if (order == 0) {
      order = leftFamily.collation().name().compareTo(rightFamily.collation().name());
    }
    return order != 0 ? order : comparator(leftFamily).compare(inFamily(left), inFamily(right));
  }

  private static int familyRank(SqlType family) {
    return List.of(
            TypeKind.UNIQUEIDENTIFIER,
            TypeKind.VARBINARY,
            TypeKind.NVARCHAR,
            TypeKind.NUMERIC,
            TypeKind.FLOAT,
            TypeKind.DATETIMEOFFSET)
        .indexOf(family.kind());
  }

  private static @Nullable Object inFamily(Variant variant) {
    return Conversions.explicit(variant.type(), family(variant.type())).convert(variant.value());
  }

  private static SqlType family(SqlType type) {
    TypeKind kind = type.kind();
    if (kind.isNumber()) {
      return kind.isApproximate() ? SqlType.FLOAT : SqlType.numeric(76, 38);
    } else if (kind.isText()) {
      return ANY_TEXT.withCollation(type.collation());
    } else if (kind.isTemporal()) {
      return SqlType.datetimeoffset(7);
    }
    return kind.isBinary() ? SqlType.varbinary(SqlType.MAX) : type;
  }
}

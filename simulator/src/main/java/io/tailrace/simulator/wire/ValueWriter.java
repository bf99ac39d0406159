package io.tailrace.simulator.wire;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.StoredForm;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Values;
import io.tailrace.simulator.value.Variant;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the description and the values of one type. */
final class ValueWriter {
  /** How a value says how long it is, and that it is NULL. */
  private enum Framing {
    ONE_BYTE,
    TWO_BYTES,
    CHUNKED,
    LEGACY,
    VARIANT
  }

  private static final int ROWVERSION_USER_TYPE = 0x50;

  /** A decimal of so many digits fits a long, which is much the faster way to write it. */
  private static final int LONG_DIGITS = 18;

  /** The pointer and the stamp before a text, ntext or image value, which clients ignore. */
  private static final byte[] LEGACY_PREFIX = new byte[24];

  private final SqlType type;
  private final TypeKind kind;
  private final Framing framing;

  ValueWriter(SqlType type) {
    this.type = type;
    this.kind = type.kind();
    if (kind.isLegacyLarge()) {
      framing = Framing.LEGACY;
    } else if (type.length() == SqlType.MAX || kind.isClr()) {
      framing = Framing.CHUNKED;
    } else if (kind.isText() || kind.isBinary()) {
      framing = Framing.TWO_BYTES;
    } else {
      framing = kind == TypeKind.SQL_VARIANT ? Framing.VARIANT : Framing.ONE_BYTE;
    }
  }

  /** The user type, the flags and the type info, as a column or a returned parameter has them. */
  void describe(Output out, boolean nullable) {
    out.int32(kind == TypeKind.ROWVERSION ? ROWVERSION_USER_TYPE : 0)
        .int16(nullable ? 1 : 0)
        .int8(TypeTokens.nullable(kind));
    switch (kind) {
      case DATE -> {}
      case TIME, DATETIME2, DATETIMEOFFSET -> out.int8(type.scale());
      case DECIMAL, NUMERIC -> out.int8(type.length()).int8(type.precision()).int8(type.scale());
      case CHAR, VARCHAR, NCHAR, NVARCHAR ->
          collation(out.int16(type.maxLength()), type.collation());
      case BINARY, VARBINARY, ROWVERSION -> out.int16(type.maxLength());
      case TEXT, NTEXT ->
          collation(out.int32(Integer.MAX_VALUE - (kind.isUnicode() ? 1 : 0)), type.collation())
              .int8(1)
              .text16("");
      case IMAGE -> out.int32(Integer.MAX_VALUE).int8(1).text16("");
      case XML -> out.int8(0);
      case SQL_VARIANT -> out.int32(8009);
      case HIERARCHYID, GEOMETRY, GEOGRAPHY ->
          out.int16(type.length())
              .text8("master")
              .text8("sys")
              .text8(kind.sqlName())
              .text16(className());
      default -> out.int8(type.length());
    }
  }

  private String className() {
    String name =
        kind == TypeKind.HIERARCHYID
            ? "HierarchyId"
            : kind == TypeKind.GEOMETRY ? "Geometry" : "Geography";
    return "Microsoft.SqlServer.Types.Sql" + name + ", Microsoft.SqlServer.Types";
  }

  static Output collation(Output out, Collation collation) {
    return out.int32(collation.packed()).int8(collation.sortId());
  }

  /** The bytes that a NULL takes in a row without a bitmap. */
  int nullSize() {
    return switch (framing) {
      case ONE_BYTE, LEGACY -> 1;
      case TWO_BYTES -> 2;
      case VARIANT -> 4;
      case CHUNKED -> 8;
    };
  }

  void write(Output out, @Nullable Object value) {
    if (value == null) {
      switch (framing) {
        case ONE_BYTE, LEGACY -> out.int8(0);
        case TWO_BYTES -> out.int16(TypeTokens.NO_LENGTH);
        case CHUNKED -> out.int64(-1);
        case VARIANT -> out.int32(0);
      }
      return;
    }
    switch (framing) {
      case ONE_BYTE -> content(out.int8(type.length()), value);
      case TWO_BYTES -> content(out.int16(size(value)), value);
      case LEGACY -> content(out.int8(16).bytes(LEGACY_PREFIX).int32(size(value)), value);
      case CHUNKED -> {
        int size = size(value);
        out.int64(size);
        if (size > 0) {
          content(out.int32(size), value);
        }
        out.int32(0);
      }
      case VARIANT ->
          new ValueWriter(((Variant) value).type()).writeInVariant(out, ((Variant) value).value());
    }
  }

  private void writeInVariant(Output out, Object value) {
    boolean scaled = kind.isTemporal() && !kind.isLegacyDateTime() && kind != TypeKind.DATE;
    int properties = kind.isText() ? 7 : kind.isBinary() || kind.isDecimal() ? 2 : scaled ? 1 : 0;
    out.int32(2 + properties + (framing == Framing.ONE_BYTE ? type.length() : size(value)))
        .int8(TypeTokens.fixed(kind))
        .int8(properties);
    if (kind.isText()) {
      collation(out, type.collation());
    }
    if (framing == Framing.TWO_BYTES) {
      out.int16(type.maxLength());
    } else if (kind.isDecimal()) {
      out.int8(type.precision()).int8(type.scale());
    } else if (scaled) {
      out.int8(type.scale());
    }
    content(out, value);
  }

  private int size(Object value) {
    return (int) Values.dataLength(type, value);
  }

  private void content(Output out, Object value) {
    switch (kind) {
      case BIT -> out.int8((Boolean) value ? 1 : 0);
      case TINYINT -> out.int8((Integer) value);
      case SMALLINT -> out.int16((Integer) value);
      case NULL, INT -> out.int32((Integer) value);
      case BIGINT -> out.int64((Long) value);
      case SMALLMONEY -> out.int32(unscaled(value).intValue());
      case MONEY -> out.int64(Long.rotateLeft(unscaled(value).longValue(), 32));
      case DECIMAL, NUMERIC -> decimal(out, (BigDecimal) value);
      case REAL -> out.int32(Float.floatToRawIntBits((Float) value));
      case FLOAT -> out.int64(Double.doubleToRawLongBits((Double) value));
      case SMALLDATETIME ->
          out.int32(
              Integer.rotateLeft((int) StoredForm.legacyDateTime((LocalDateTime) value, type), 16));
      case DATETIME ->
          out.int64(Long.rotateLeft(StoredForm.legacyDateTime((LocalDateTime) value, type), 32));
      case DATE, TIME, DATETIME2, DATETIMEOFFSET -> out.bytes(StoredForm.temporal(value, type));
      case CHAR, VARCHAR, TEXT -> out.bytes(type.collation().encode((String) value));
      case NCHAR, NVARCHAR, NTEXT, XML -> out.text((String) value);
      case UNIQUEIDENTIFIER -> out.bytes(StoredForm.guid((UUID) value));
      default -> out.bytes((byte[]) value);
    }
  }

  private void decimal(Output out, BigDecimal value) {
    out.int8(value.signum() < 0 ? 0 : 1);
    if (type.length() - 1 == Long.BYTES && type.precision() <= LONG_DIGITS) {
      out.int64(Math.abs(value.scaleByPowerOfTen(type.scale()).longValueExact()));
    } else {
      out.bytes(StoredForm.magnitude(unscaled(value), type.length() - 1));
    }
  }

  private BigInteger unscaled(Object value) {
    return ((BigDecimal) value).setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
  }
}

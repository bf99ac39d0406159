package io.tailrace.simulator.value;

import java.util.Locale;

/** The system types without their sizes, from the lowest precedence to the highest. */
public enum TypeKind {
  /** The type of a bare NULL literal. It converts to anything and is sent as int. */
  NULL(56),
  /** A {@code byte[]}, as are the other binary kinds. */
  BINARY(173),
  VARBINARY(165),
  /** A {@link String}, as are the other text kinds. It holds only what its code page has. */
  CHAR(175),
  VARCHAR(167),
  NCHAR(239),
  NVARCHAR(231),
  /** A {@link java.util.UUID}. */
  UNIQUEIDENTIFIER(36),
  ROWVERSION(189),
  IMAGE(34),
  TEXT(35),
  NTEXT(99),
  /** A {@link Boolean}. */
  BIT(104),
  /** An {@link Integer}, as are smallint and int. */
  TINYINT(48),
  SMALLINT(52),
  INT(56),
  /** A {@link Long}. */
  BIGINT(127),
  /** A {@link java.math.BigDecimal} of the type's scale, as are money, decimal and numeric. */
  SMALLMONEY(122),
  MONEY(60),
  DECIMAL(106),
  NUMERIC(108),
  /** A {@link Float}. */
  REAL(59),
  /** A {@link Double}. */
  FLOAT(62),
  /** A {@link java.time.LocalTime}. */
  TIME(41),
  /** A {@link java.time.LocalDate}. */
  DATE(40),
  /** A {@link java.time.LocalDateTime}, as are datetime and datetime2. */
  SMALLDATETIME(58),
  /** Holds its 1/300 s tick to the nearest 100 ns, as a cast to datetime2 gives it. */
  DATETIME(61),
  DATETIME2(42),
  /** An {@link java.time.OffsetDateTime}. */
  DATETIMEOFFSET(43),
  /** A {@link String}. */
  XML(241),
  /** A {@link Variant}. */
  SQL_VARIANT(98),
  /** The type's serialized {@code byte[]}, as for geometry and geography. */
  HIERARCHYID(240),
  GEOMETRY(240),
  GEOGRAPHY(240);

  private final int systemTypeId;

  TypeKind(int systemTypeId) {
    this.systemTypeId = systemTypeId;
  }

  /** The name in sys.types. */
  public String sqlName() {
    return switch (this) {
      case NULL -> "int";
      case ROWVERSION -> "timestamp";
      default -> name().toLowerCase(Locale.ROOT);
    };
  }

  public int systemTypeId() {
    return systemTypeId;
  }

  public int userTypeId() {
    return switch (this) {
      case HIERARCHYID -> 128;
      case GEOMETRY -> 129;
      case GEOGRAPHY -> 130;
      default -> systemTypeId;
    };
  }

  /** From tinyint to bigint; not bit. */
  public boolean isInteger() {
    return between(TINYINT, BIGINT);
  }

  public boolean isDecimal() {
    return this == DECIMAL || this == NUMERIC;
  }

  public boolean isMoney() {
    return this == MONEY || this == SMALLMONEY;
  }

  public boolean isApproximate() {
    return this == REAL || this == FLOAT;
  }

  /** Any number, bit included. */
  public boolean isNumber() {
    return between(BIT, FLOAT);
  }

  public boolean isText() {
    return between(CHAR, NVARCHAR) || this == TEXT || this == NTEXT;
  }

  public boolean isUnicode() {
    return this == NCHAR || this == NVARCHAR || this == NTEXT;
  }

  public boolean isBinary() {
    return this == BINARY || this == VARBINARY || this == IMAGE || this == ROWVERSION;
  }

  /** Whether shorter values are padded to the declared length. */
  public boolean isPadded() {
    return this == CHAR || this == NCHAR || this == BINARY || this == ROWVERSION;
  }

  public boolean isTemporal() {
    return between(TIME, DATETIMEOFFSET);
  }

  /** Datetime or smalldatetime, which still mix with numbers. */
  public boolean isLegacyDateTime() {
    return this == DATETIME || this == SMALLDATETIME;
  }

  /** Text, ntext or image. */
  public boolean isLegacyLarge() {
    return between(IMAGE, NTEXT);
  }

  public boolean isClr() {
    return between(HIERARCHYID, GEOGRAPHY);
  }

  /** Whether values can be compared, sorted and grouped. */
  public boolean isComparable() {
    return !isLegacyLarge() && this != XML && this != GEOMETRY && this != GEOGRAPHY;
  }

  private boolean between(TypeKind low, TypeKind high) {
    return compareTo(low) >= 0 && compareTo(high) <= 0;
  }
}

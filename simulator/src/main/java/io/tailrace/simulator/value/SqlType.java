package io.tailrace.simulator.value;

import java.util.List;
import java.util.Optional;

/**
 * A type with its sizes. The length counts bytes, or UTF-16 units for Unicode text. Precision and
 * scale are those of sys.columns. The collation means something for text only.
 */
public record SqlType(
    TypeKind kind,
    int length,
    int precision,
    int scale,
    Collation collation,
    CollationRank collationRank) {
  /** Whose collation wins when two texts meet, weakest first. */
  public enum CollationRank {
    DEFAULT,
    COLUMN,
    EXPLICIT
  }

  /** The length of a (max) type and of the other large types. */
  public static final int MAX = -1;

  public static final SqlType NULL = plain(TypeKind.NULL, 4, 10, 0);
  public static final SqlType BIT = plain(TypeKind.BIT, 1, 1, 0);
  public static final SqlType TINYINT = plain(TypeKind.TINYINT, 1, 3, 0);
  public static final SqlType SMALLINT = plain(TypeKind.SMALLINT, 2, 5, 0);
  public static final SqlType INT = plain(TypeKind.INT, 4, 10, 0);
  public static final SqlType BIGINT = plain(TypeKind.BIGINT, 8, 19, 0);
  public static final SqlType SMALLMONEY = plain(TypeKind.SMALLMONEY, 4, 10, 4);
  public static final SqlType MONEY = plain(TypeKind.MONEY, 8, 19, 4);
  public static final SqlType REAL = plain(TypeKind.REAL, 4, 24, 0);
  public static final SqlType FLOAT = plain(TypeKind.FLOAT, 8, 53, 0);
  public static final SqlType DATE = plain(TypeKind.DATE, 3, 10, 0);
  public static final SqlType SMALLDATETIME = plain(TypeKind.SMALLDATETIME, 4, 16, 0);
  public static final SqlType DATETIME = plain(TypeKind.DATETIME, 8, 23, 3);
  public static final SqlType UNIQUEIDENTIFIER = plain(TypeKind.UNIQUEIDENTIFIER, 16, 0, 0);
  public static final SqlType ROWVERSION = plain(TypeKind.ROWVERSION, 8, 0, 0);
  public static final SqlType XML = plain(TypeKind.XML, MAX, 0, 0);
  public static final SqlType SQL_VARIANT = plain(TypeKind.SQL_VARIANT, 8016, 0, 0);
  public static final SqlType HIERARCHYID = plain(TypeKind.HIERARCHYID, 892, 0, 0);
  public static final SqlType SYSNAME = nvarchar(128);

  /** The kind with the sizes it has when a declaration gives none. */
  public static SqlType of(TypeKind kind) {
    return switch (kind) {
      case NULL -> NULL;
      case BIT -> BIT;
      case TINYINT -> TINYINT;
      case SMALLINT -> SMALLINT;
      case INT -> INT;
      case BIGINT -> BIGINT;
      case SMALLMONEY -> SMALLMONEY;
      case MONEY -> MONEY;
      case REAL -> REAL;
      case FLOAT -> FLOAT;
      case DATE -> DATE;
      case SMALLDATETIME -> SMALLDATETIME;
      case DATETIME -> DATETIME;
      case UNIQUEIDENTIFIER -> UNIQUEIDENTIFIER;
      case ROWVERSION -> ROWVERSION;
      case SQL_VARIANT -> SQL_VARIANT;
      case HIERARCHYID -> HIERARCHYID;
      case DECIMAL, NUMERIC -> exact(kind, 18, 0);
      case TIME, DATETIME2, DATETIMEOFFSET -> temporal(kind, 7);
      case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY -> sized(kind, 1);
      case TEXT, NTEXT, IMAGE, XML, GEOMETRY, GEOGRAPHY -> sized(kind, MAX);
    };
  }

  /**
   * The system type of this name, or empty. The arguments are the numbers in parentheses. Without
   * any, text and binary take the default length: 1 in a declaration and 30 in a cast.
   */
  public static Optional<SqlType> named(String name, List<Integer> arguments, int defaultLength) {
    return TypeNames.resolve(name, arguments, defaultLength);
  }

  public static SqlType decimal(int precision, int scale) {
    return exact(TypeKind.DECIMAL, precision, scale);
  }

  public static SqlType numeric(int precision, int scale) {
    return exact(TypeKind.NUMERIC, precision, scale);
  }

  public static SqlType time(int scale) {
    return temporal(TypeKind.TIME, scale);
  }

  public static SqlType datetime2(int scale) {
    return temporal(TypeKind.DATETIME2, scale);
  }

  public static SqlType datetimeoffset(int scale) {
    return temporal(TypeKind.DATETIMEOFFSET, scale);
  }

  public static SqlType character(int length) {
    return sized(TypeKind.CHAR, length);
  }

  public static SqlType varchar(int length) {
    return sized(TypeKind.VARCHAR, length);
  }

  public static SqlType nchar(int length) {
    return sized(TypeKind.NCHAR, length);
  }

  public static SqlType nvarchar(int length) {
    return sized(TypeKind.NVARCHAR, length);
  }

  public static SqlType binary(int length) {
    return sized(TypeKind.BINARY, length);
  }

  public static SqlType varbinary(int length) {
    return sized(TypeKind.VARBINARY, length);
  }

  /** A text or binary kind with a length. */
  public static SqlType sized(TypeKind kind, int length) {
    return plain(kind, length, 0, 0);
  }

  /** Decimal or numeric. */
  public static SqlType exact(TypeKind kind, int precision, int scale) {
    int bytes = precision <= 9 ? 5 : precision <= 19 ? 9 : precision <= 28 ? 13 : 17;
    return plain(kind, bytes, precision, scale);
  }

  /** Time, datetime2 or datetimeoffset. */
  public static SqlType temporal(TypeKind kind, int scale) {
    int bytes = scale <= 2 ? 3 : scale <= 4 ? 4 : 5;
    int digits = scale == 0 ? 8 : 9 + scale;
    return switch (kind) {
      case TIME -> plain(kind, bytes, digits, scale);
      case DATETIME2 -> plain(kind, bytes + 3, digits + 11, scale);
      default -> plain(kind, bytes + 5, digits + 18, scale);
    };
  }

  private static SqlType plain(TypeKind kind, int length, int precision, int scale) {
    return new SqlType(kind, length, precision, scale, Collation.DEFAULT, CollationRank.DEFAULT);
  }

  /** This type with another collation of the same rank. A type that is not text stays as it is. */
  public SqlType withCollation(Collation other) {
    return ranked(other, collationRank);
  }

  /** This type with the collation and rank of another text type. */
  public SqlType withCollationOf(SqlType other) {
    return other.kind.isText() ? ranked(other.collation, other.collationRank) : this;
  }

  /** This type as that of a column, whose collation beats a literal's or a variable's. */
  public SqlType asColumn() {
    return ranked(collation, CollationRank.COLUMN);
  }

  /** This type under a COLLATE clause. */
  public SqlType collate(Collation other) {
    if (!kind.isText()) {
      throw new SqlError(
          447, "Expression type " + kind.sqlName() + " is invalid for COLLATE clause.");
    }
    return ranked(other, CollationRank.EXPLICIT);
  }

  private SqlType ranked(Collation other, CollationRank rank) {
    return kind.isText() ? new SqlType(kind, length, precision, scale, other, rank) : this;
  }

  /** Whether this is varchar(max), nvarchar(max) or varbinary(max). */
  public boolean isMax() {
    return length == MAX && isVarying();
  }

  private boolean isVarying() {
    return kind == TypeKind.VARCHAR || kind == TypeKind.NVARCHAR || kind == TypeKind.VARBINARY;
  }

  /** The size in bytes as sys.columns shows it. */
  public int maxLength() {
    if (kind.isLegacyLarge()) {
      return 16;
    }
    return kind.isUnicode() && length != MAX ? length * 2 : length;
  }

  /** The type as a declaration writes it. */
  @Override
  public String toString() {
    return kind.sqlName()
        + switch (kind) {
          case DECIMAL, NUMERIC -> "(" + precision + "," + scale + ")";
          case TIME, DATETIME2, DATETIMEOFFSET -> "(" + scale + ")";
          case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY ->
              length == MAX ? "(max)" : "(" + length + ")";
          default -> "";
        };
  }
}

package io.tailrace.simulator.value;

/** The type in which values of two types meet. */
public final class Types {
  private Types() {}

  /** The type of a CASE, COALESCE or UNION over both: the higher precedence, sized for either. */
  public static SqlType common(SqlType left, SqlType right) {
    if (left.equals(right) || right.kind() == TypeKind.NULL) {
      return left;
    }
    if (left.kind() == TypeKind.NULL) {
      return right;
    }
    SqlType high = higher(left, right);
    SqlType low = left.kind().compareTo(right.kind()) >= 0 ? right : left;
    TypeKind kind = high.kind();
    if (kind.isText() || kind == TypeKind.BINARY || kind == TypeKind.VARBINARY) {
      if (kind == TypeKind.NCHAR && !low.kind().isPadded()) {
        kind = TypeKind.NVARCHAR;
      }
      boolean large = left.length() == SqlType.MAX || right.length() == SqlType.MAX;
      if (large && kind == TypeKind.CHAR) {
        kind = TypeKind.VARCHAR;
      }
      int length =
          large
              ? SqlType.MAX
              : Math.min(lengthLimit(kind), Math.max(left.length(), right.length()));
      return SqlType.sized(kind, length).withCollationOf(collationSource(left, right, "equal to"));
    }
    if (kind.isDecimal() && low.kind().isNumber()) {
      int whole = Math.max(left.precision() - left.scale(), right.precision() - right.scale());
      int scale = Math.min(Math.max(left.scale(), right.scale()), 38 - whole);
      return SqlType.exact(kind, whole + scale, scale);
    }
    if (hasFractionScale(kind) && low.kind().isTemporal()) {
      return SqlType.temporal(kind, Math.max(left.scale(), right.scale()));
    }
    return high;
  }

  /**
   * The type to which both sides of a comparison are converted. Unlike {@link #common} it is wide
   * enough that neither side is cut or padded.
   */
  public static SqlType forComparison(SqlType left, SqlType right) {
    if (left.kind() == TypeKind.NULL || right.kind() == TypeKind.NULL) {
      return common(left, right);
    }
    boolean timeAndDay =
        (left.kind() == TypeKind.TIME) != (right.kind() == TypeKind.TIME)
            && left.kind().isTemporal()
            && right.kind().isTemporal();
    if (!left.kind().isComparable() || !right.kind().isComparable() || timeAndDay) {
      throw incompatible(left, right, "equal to");
    }
    SqlType common = common(left, right);
    TypeKind kind = common.kind();
    if (kind.isText()) {
      return SqlType.sized(kind.isUnicode() ? TypeKind.NVARCHAR : TypeKind.VARCHAR, SqlType.MAX)
          .withCollationOf(common);
    }
    if (kind.isBinary()) {
      return SqlType.varbinary(SqlType.MAX);
    }
    if (kind.isDecimal() && left.kind().isNumber() && right.kind().isNumber()) {
      // This type is never stored or sent, so it may be wider than 38 digits.
      int scale = Math.max(left.scale(), right.scale());
      return SqlType.exact(kind, common.precision() - common.scale() + scale, scale);
    }
    return hasFractionScale(kind) ? SqlType.temporal(kind, 7) : common;
  }

  /** Of two operands, the one whose collation applies. */
  public static SqlType collationSource(SqlType left, SqlType right, String operation) {
    if (!left.kind().isText() || !right.kind().isText()) {
      return left.kind().isText() ? left : right;
    }
    int order = left.collationRank().compareTo(right.collationRank());
    if (order != 0 || left.collation().equals(right.collation())) {
      return order >= 0 ? left : right;
    }
    if (left.collationRank() == SqlType.CollationRank.DEFAULT) {
      // A type made without regard to a database carries the server's collation, and gives way.
      return left.collation().equals(Collation.DEFAULT) ? right : left;
    }
    throw new SqlError(
        468,
        16,
        9,
        "Cannot resolve the collation conflict between \"%s\" and \"%s\" in the %s operation."
            .formatted(right.collation(), left.collation(), operation));
  }

  /** The greatest length of a text or binary kind short of (max). */
  public static int lengthLimit(TypeKind kind) {
    return kind.isUnicode() ? 4000 : 8000;
  }

  static SqlType higher(SqlType left, SqlType right) {
    return left.kind().compareTo(right.kind()) >= 0 ? left : right;
  }

  static SqlError incompatible(SqlType left, SqlType right, String operator) {
    return new SqlError(
        402,
        "The data types %s and %s are incompatible in the %s operator."
            .formatted(left.kind().sqlName(), right.kind().sqlName(), operator));
  }

  private static boolean hasFractionScale(TypeKind kind) {
    return kind == TypeKind.TIME || kind == TypeKind.DATETIME2 || kind == TypeKind.DATETIMEOFFSET;
  }
}

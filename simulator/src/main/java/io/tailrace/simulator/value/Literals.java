package io.tailrace.simulator.value;

import java.math.BigDecimal;

/** Gives a literal the type that SQL Server gives it. */
public final class Literals {
  private Literals() {}

  /** An int if it fits, a float if it has an exponent, else the smallest numeric. */
  public static TypedValue number(String text) {
    if (text.indexOf('e') >= 0 || text.indexOf('E') >= 0) {
      double value =
          Double.parseDouble(Character.isDigit(text.charAt(text.length() - 1)) ? text : text + "0");
      if (Double.isInfinite(value)) {
        throw new SqlError(
            168,
            15,
            1,
            "The floating point value '"
                + text
                + "' is out of the range of computer representation (8 bytes).");
      }
      return new TypedValue(SqlType.FLOAT, value);
    }
    BigDecimal value = new BigDecimal(text);
    if (text.indexOf('.') < 0 && value.unscaledValue().bitLength() < Integer.SIZE) {
      return new TypedValue(SqlType.INT, value.intValue());
    }
    int precision = Math.max(value.precision(), value.scale());
    if (precision > 38) {
      throw new SqlError(
          1007,
          15,
          1,
          "The number '"
              + text
              + "' is out of the range for numeric representation (maximum precision 38).");
    }
    return new TypedValue(SqlType.numeric(precision, value.scale()), value);
  }

  public static TypedValue money(String text) {
    return new TypedValue(
        SqlType.MONEY,
        Conversions.implicit(SqlType.varchar(SqlType.MAX), SqlType.MONEY).convert(text));
  }

  /** Without the N prefix, a character that the database's code page lacks is already lost here. */
  public static TypedValue text(String text, boolean unicode, Collation databaseCollation) {
    String value = unicode ? text : databaseCollation.narrow(text);
    int length = unicode ? value.length() : databaseCollation.byteLength(value);
    return new TypedValue(
        fitting(unicode ? TypeKind.NVARCHAR : TypeKind.VARCHAR, length)
            .withCollation(databaseCollation),
        value);
  }

  public static TypedValue binary(byte[] bytes) {
    return new TypedValue(fitting(TypeKind.VARBINARY, bytes.length), bytes);
  }

  private static SqlType fitting(TypeKind kind, int length) {
    return SqlType.sized(
        kind, length > Types.lengthLimit(kind) ? SqlType.MAX : Math.max(1, length));
  }
}

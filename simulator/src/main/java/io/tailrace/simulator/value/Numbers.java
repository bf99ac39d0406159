package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;

/** Converts numbers between types, with SQL Server's rounding and overflow errors. */
public final class Numbers {
  private static final Pattern INTEGER = Pattern.compile("[+-]? *\\d*");
  private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)");
  private static final Pattern FLOAT = Pattern.compile(DECIMAL.pattern() + "([eEdD][+-]?\\d+)?");

  private Numbers() {}

  /** The exact value of a number of any type. */
  public static BigDecimal decimal(Object number) {
    if (number instanceof BigDecimal exact) {
      return exact;
    } else if (number instanceof Boolean bit) {
      return bit ? BigDecimal.ONE : BigDecimal.ZERO;
    } else if (number instanceof Double || number instanceof Float) {
      return new BigDecimal(((Number) number).doubleValue());
    }
    return BigDecimal.valueOf(((Number) number).longValue());
  }

  /** A number as another type. Money rounds to an integer; decimal and float are cut. */
  public static Object convert(Object number, SqlType from, SqlType to) {
    TypeKind target = to.kind();
    if (target == TypeKind.BIT) {
      return number instanceof Integer whole ? whole != 0 : decimal(number).signum() != 0;
    } else if (target.isApproximate()) {
      return approximate(
          number instanceof Number value ? value.doubleValue() : decimal(number).doubleValue(), to);
    } else if (!target.isInteger()) {
      return exact(decimal(number), from.kind().sqlName(), to);
    } else if (number instanceof Integer || number instanceof Long) {
      return integer(((Number) number).longValue(), to);
    }
    BigInteger whole =
        decimal(number)
            .setScale(0, from.kind().isMoney() ? RoundingMode.HALF_UP : RoundingMode.DOWN)
            .unscaledValue();
    if (whole.bitLength() >= Long.SIZE) {
      throw overflow("expression", to);
    }
    return integer(whole.longValue(), to);
  }

  /** A whole number as an integer type. */
  public static Object integer(long value, SqlType to) {
    if (to.kind() == TypeKind.BIGINT) {
      return value;
    }
    if (value != (int) value) {
      throw overflow("expression", to);
    }
    if (!fits(value, to.kind())) {
      throw new SqlError(
          220, "Arithmetic overflow error for data type " + to + ", value = " + value + ".");
    }
    return (int) value;
  }

  private static boolean fits(long value, TypeKind kind) {
    return switch (kind) {
      case TINYINT -> value >= 0 && value <= 255;
      case SMALLINT -> value == (short) value;
      case INT -> value == (int) value;
      default -> true;
    };
  }

  /** A result as real or float, neither of which has an infinity. */
  public static Object approximate(double value, SqlType to) {
    if (!Double.isFinite(to.kind() == TypeKind.REAL ? (float) value : value)) {
      throw overflow("expression", to);
    }
    if (to.kind() == TypeKind.REAL) {
      return (float) value;
    }
    return value;
  }

  /** A number rounded to a decimal or money type. The source is for the overflow message. */
  public static BigDecimal exact(BigDecimal value, String source, SqlType to) {
    BigDecimal rounded = value.setScale(to.scale(), RoundingMode.HALF_UP);
    boolean fits =
        to.kind().isMoney()
            ? rounded.unscaledValue().bitLength() < to.length() * 8
            : rounded.precision() <= to.precision();
    if (!fits) {
      throw overflow(source, to);
    }
    return rounded;
  }

  public static SqlError overflow(String source, SqlType to) {
    String target = to.kind().isDecimal() ? "numeric" : to.kind().sqlName();
    return new SqlError(
        8115,
        16,
        2,
        "Arithmetic overflow error converting %s to data type %s."
            .formatted(source.equals("decimal") ? "numeric" : source, target));
  }

  static Object parse(String original, SqlType from, SqlType to) {
    String text = original.strip();
    String source = from.kind().isUnicode() ? "nvarchar" : "varchar";
    TypeKind target = to.kind();
    if (target == TypeKind.BIT
        && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
      return text.equalsIgnoreCase("true");
    } else if (target == TypeKind.BIT || target.isInteger()) {
      return parseInteger(original, source, to);
    } else if (target.isMoney()) {
      String plain = text.replaceAll("[$£€¥, ]", "");
      if (!plain.isEmpty() && !DECIMAL.matcher(plain).matches()) {
        throw new SqlError(
            235, "Cannot convert a char value to money. The char value has incorrect syntax.");
      }
      return exact(plain.isEmpty() ? BigDecimal.ZERO : new BigDecimal(plain), "expression", to);
    } else if (target.isDecimal()) {
      if (!DECIMAL.matcher(text).matches()) {
        throw cannotConvert(source, "numeric");
      }
      return exact(new BigDecimal(text), source, to);
    }
    if (!text.isEmpty() && !FLOAT.matcher(text).matches()) {
      throw cannotConvert(source, target.sqlName());
    }
    return approximate(text.isEmpty() ? 0 : Double.parseDouble(text.replaceAll("[dD]", "e")), to);
  }

  private static Object parseInteger(String original, String source, SqlType to) {
    String text = original.strip();
    if (!INTEGER.matcher(text).matches()) {
      throw to.kind() == TypeKind.BIGINT
          ? cannotConvert(source, "bigint")
          : new SqlError(
              245,
              "Conversion failed when converting the %s value '%s' to data type %s."
                  .formatted(source, original, to));
    }
    boolean hasDigits = !text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1));
    BigInteger value = hasDigits ? new BigInteger(text.replace(" ", "")) : BigInteger.ZERO;
    if (to.kind() == TypeKind.BIT) {
      return value.signum() != 0;
    }
    if (value.bitLength() < Long.SIZE && fits(value.longValue(), to.kind())) {
      return integer(value.longValue(), to);
    }
    throw switch (to.kind()) {
      case BIGINT -> overflow("expression", to);
      case INT ->
          new SqlError(
              248,
              "The conversion of the %s value '%s' overflowed an int column."
                  .formatted(source, original));
      default ->
          new SqlError(
              244,
              "The conversion of the %s value '%s' overflowed an INT%d column. Use a larger integer column."
                  .formatted(source, original, to.length()));
    };
  }

  static SqlError cannotConvert(String source, String target) {
    return new SqlError(
        8114, 16, 5, "Error converting data type " + source + " to " + target + ".");
  }

  static String format(Object number, SqlType type, int style) {
    if (type.kind().isApproximate()) {
      return formatFloat(decimal(number), type, style);
    } else if (type.kind().isMoney()) {
      BigDecimal rounded =
          decimal(number).setScale(style == 2 || style == 126 ? 4 : 2, RoundingMode.HALF_UP);
      return style == 1 ? String.format(Locale.ROOT, "%,.2f", rounded) : rounded.toPlainString();
    }
    return number instanceof Integer || number instanceof Long
        ? number.toString()
        : decimal(number).toPlainString();
  }

  private static String formatFloat(BigDecimal exact, SqlType type, int style) {
    int digits =
        switch (style) {
          case 1 -> 8;
          case 2 -> 16;
          case 3 -> 17;
          case 126 -> type.kind() == TypeKind.REAL ? 8 : 16;
          default -> 6;
        };
    BigDecimal rounded = exact.round(new MathContext(digits));
    int exponent = rounded.signum() == 0 ? 0 : rounded.precision() - rounded.scale() - 1;
    BigDecimal mantissa =
        rounded.scaleByPowerOfTen(-exponent).setScale(digits - 1, RoundingMode.UNNECESSARY);
    if (digits == 6) {
      if (exponent >= -4 && exponent < 6) {
        return rounded.stripTrailingZeros().toPlainString();
      }
      mantissa = mantissa.stripTrailingZeros();
    }
    return String.format(Locale.ROOT, "%se%+04d", mantissa.toPlainString(), exponent);
  }
}

package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operators of expressions, with the result types that SQL Server gives them. */
public final class Arithmetic {
  /** An operator with two operands. ADD also joins text and binary. */
  public enum Operator {
    ADD("add"),
    SUBTRACT("subtract"),
    MULTIPLY("multiply"),
    DIVIDE("divide"),
    MODULO("modulo"),
    BIT_AND("'&'"),
    BIT_OR("'|'"),
    BIT_XOR("'^'");

    private final String word;

    Operator(String word) {
      this.word = word;
    }

    private boolean isBitwise() {
      return this == BIT_AND || this == BIT_OR || this == BIT_XOR;
    }
  }

  /** An operator bound to two types. It takes values of those types, and NULL gives NULL. */
  public record Binary(
      SqlType type,
      Converter leftConverter,
      Converter rightConverter,
      BinaryOperator<Object> operation) {
    public @Nullable Object apply(@Nullable Object left, @Nullable Object right) {
      Object a = leftConverter.convert(left);
      Object b = rightConverter.convert(right);
      return a == null || b == null ? null : operation.apply(a, b);
    }
  }

  /** An operator bound to one type. NULL gives NULL. */
  public record Unary(SqlType type, UnaryOperator<Object> operation) {
    public @Nullable Object apply(@Nullable Object value) {
      return value == null ? null : operation.apply(value);
    }
  }

  private Arithmetic() {}

  public static Binary bind(Operator operator, SqlType left, SqlType right) {
    SqlType high = Types.higher(left, right);
    TypeKind kind = high.kind();
    if (kind == TypeKind.NULL
        || (operator != Operator.ADD
            && kind.isText()
            && (left.kind() == TypeKind.NULL || right.kind() == TypeKind.NULL))) {
      return inType(SqlType.INT, left, right, integer(operator, SqlType.INT));
    } else if (kind.isInteger()) {
      return inType(high, left, right, integer(operator, high));
    } else if (kind == TypeKind.BIT && operator.isBitwise()) {
      LongBinaryOperator bits = onLongs(operator);
      return inType(
          high,
          left,
          right,
          (a, b) -> bits.applyAsLong((Boolean) a ? 1 : 0, (Boolean) b ? 1 : 0) != 0);
    } else if (operator.isBitwise()) {
      throw Types.incompatible(left, right, operator.word);
    } else if (kind.isDecimal()) {
      return decimal(operator, left, right, high);
    } else if (kind.isMoney()) {
      return inType(high, left, right, exact(operator, high));
    } else if (kind.isApproximate() && operator != Operator.MODULO) {
      return inType(
          high,
          left,
          right,
          (a, b) ->
              Numbers.approximate(
                  onDoubles(operator, ((Number) a).doubleValue(), ((Number) b).doubleValue()),
                  high));
    } else if (kind.isLegacyDateTime()
        && (operator == Operator.ADD || operator == Operator.SUBTRACT)
        && Stream.of(left, right)
            .noneMatch(type -> type.kind() == TypeKind.DATE || type.kind() == TypeKind.TIME)) {
      return inType(
          high,
          left,
          right,
          (a, b) ->
              Temporals.fit(
                  Temporals.ofDays(
                      onDecimals(
                          operator,
                          Temporals.days((LocalDateTime) a),
                          Temporals.days((LocalDateTime) b),
                          0)),
                  high));
    } else if (operator == Operator.ADD
        && (kind.isText() || kind.isBinary())
        && !kind.isLegacyLarge()) {
      return join(left, right);
    } else if (left.kind() == right.kind()) {
      throw invalid(left, operator.word);
    } else if (kind.isTemporal()) {
      // A number beside a date is an operand type clash, which the conversion reports.
      Conversions.implicit(left.kind() == kind ? right : left, high);
    }
    throw Types.incompatible(left, right, operator.word);
  }

  public static Unary negate(SqlType operand) {
    if (operand.kind() != TypeKind.NULL
        && (!operand.kind().isNumber() || operand.kind() == TypeKind.BIT)) {
      throw invalid(operand, "minus");
    }
    SqlType type = operand.kind() == TypeKind.TINYINT ? SqlType.SMALLINT : operand;
    if (type.kind().isApproximate()) {
      return new Unary(type, value -> Numbers.approximate(-((Number) value).doubleValue(), type));
    }
    BinaryOperator<Object> subtract =
        type.kind().isInteger() ? integer(Operator.SUBTRACT, type) : exact(Operator.SUBTRACT, type);
    return new Unary(type, value -> subtract.apply(0, value));
  }

  public static Unary bitNot(SqlType type) {
    return new Unary(
        type,
        switch (type.kind()) {
          case BIT -> value -> !(Boolean) value;
          case TINYINT -> value -> 255 - (Integer) value;
          case NULL, SMALLINT, INT, BIGINT ->
              value -> Numbers.integer(~((Number) value).longValue(), type);
          default -> throw invalid(type, "'~'");
        });
  }

  private static Binary inType(
      SqlType type, SqlType left, SqlType right, BinaryOperator<Object> operation) {
    return new Binary(
        type, Conversions.implicit(left, type), Conversions.implicit(right, type), operation);
  }

  private static BinaryOperator<Object> integer(Operator operator, SqlType type) {
    LongBinaryOperator operation = onLongs(operator);
    return (a, b) -> {
      try {
        return Numbers.integer(
            operation.applyAsLong(((Number) a).longValue(), ((Number) b).longValue()), type);
      } catch (ArithmeticException e) {
        throw ((Number) b).longValue() == 0 ? divideByZero() : Numbers.overflow("expression", type);
      }
    };
  }

  private static LongBinaryOperator onLongs(Operator operator) {
    return switch (operator) {
      case ADD -> Math::addExact;
      case SUBTRACT -> Math::subtractExact;
      case MULTIPLY -> Math::multiplyExact;
      case DIVIDE -> (a, b) -> b == -1 ? Math.negateExact(a) : a / b;
      case MODULO -> (a, b) -> a % b;
      case BIT_AND -> (a, b) -> a & b;
      case BIT_OR -> (a, b) -> a | b;
      case BIT_XOR -> (a, b) -> a ^ b;
    };
  }

  private static double onDoubles(Operator operator, double a, double b) {
    if (operator == Operator.DIVIDE && b == 0) {
      throw divideByZero();
    }
    return switch (operator) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      default -> a / b;
    };
  }

  private static BinaryOperator<Object> exact(Operator operator, SqlType type) {
    return (a, b) ->
        Numbers.exact(
            onDecimals(operator, Numbers.decimal(a), Numbers.decimal(b), type.scale()),
            "expression",
            type);
  }

  /** A quotient is cut at the scale; every other result is rounded to it later. */
  private static BigDecimal onDecimals(Operator operator, BigDecimal a, BigDecimal b, int scale) {
    if ((operator == Operator.DIVIDE || operator == Operator.MODULO) && b.signum() == 0) {
      throw divideByZero();
    }
    return switch (operator) {
      case ADD -> a.add(b);
      case SUBTRACT -> a.subtract(b);
      case MULTIPLY -> a.multiply(b);
      case DIVIDE -> a.divide(b, scale, RoundingMode.DOWN);
      default -> a.remainder(b);
    };
  }

  private static Binary decimal(Operator operator, SqlType left, SqlType right, SqlType high) {
    SqlType a = left.kind().isNumber() ? left : high;
    SqlType b = right.kind().isNumber() ? right : high;
    int wholeA = a.precision() - a.scale();
    int wholeB = b.precision() - b.scale();
    int scale =
        switch (operator) {
          case MULTIPLY -> a.scale() + b.scale();
          case DIVIDE -> Math.max(6, a.scale() + b.precision() + 1);
          default -> Math.max(a.scale(), b.scale());
        };
    int whole =
        switch (operator) {
          case MULTIPLY -> wholeA + wholeB + 1;
          case DIVIDE -> wholeA + b.scale();
          case MODULO -> Math.min(wholeA, wholeB);
          default -> Math.max(wholeA, wholeB) + 1;
        };
    int precision = Math.min(38, whole + scale);
    if (whole + scale > 38) {
      boolean product = operator == Operator.MULTIPLY || operator == Operator.DIVIDE;
      scale = Math.min(scale, product ? Math.max(6, 38 - whole) : 38 - Math.max(wholeA, wholeB));
    }
    SqlType type = SqlType.exact(high.kind(), precision, scale);
    return new Binary(
        type, Conversions.implicit(left, a), Conversions.implicit(right, b), exact(operator, type));
  }

  private static Binary join(SqlType left, SqlType right) {
    SqlType high = Types.higher(left, right);
    TypeKind low = (left.kind() == high.kind() ? right : left).kind();
    if (low != TypeKind.NULL && !(high.kind().isText() ? low.isText() : low.isBinary())) {
      throw Types.incompatible(left, right, "add");
    }
    TypeKind kind =
        high.kind().isBinary()
            ? TypeKind.VARBINARY
            : high.kind().isUnicode() ? TypeKind.NVARCHAR : TypeKind.VARCHAR;
    int length =
        left.isMax() || right.isMax()
            ? SqlType.MAX
            : Math.min(Types.lengthLimit(kind), left.length() + right.length());
    SqlType type =
        SqlType.sized(kind, length).withCollationOf(Types.collationSource(left, right, "add"));
    if (kind != TypeKind.VARBINARY) {
      return new Binary(
          type,
          Converter.IDENTITY,
          Converter.IDENTITY,
          (a, b) -> TextConversions.fit((String) a + b, type));
    }
    return new Binary(
        type,
        Converter.IDENTITY,
        Converter.IDENTITY,
        (a, b) -> {
          byte[] joined =
              ByteBuffer.allocate(((byte[]) a).length + ((byte[]) b).length)
                  .put((byte[]) a)
                  .put((byte[]) b)
                  .array();
          return BinaryConversions.toBinary(joined, type, type, Conversions.NO_STYLE);
        });
  }

  private static SqlError divideByZero() {
    return new SqlError(8134, "Divide by zero error encountered.");
  }

  private static SqlError invalid(SqlType type, String operator) {
    return new SqlError(
        8117,
        "Operand data type %s is invalid for %s operator."
            .formatted(type.kind().sqlName(), operator));
  }
}

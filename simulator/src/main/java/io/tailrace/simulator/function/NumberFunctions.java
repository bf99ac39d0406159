package io.tailrace.simulator.function;

import static io.tailrace.simulator.value.SqlType.FLOAT;
import static io.tailrace.simulator.value.SqlType.INT;

import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;

/** The mathematical functions. */
final class NumberFunctions {
  private NumberFunctions() {}

  static void register(Registry registry) {
    registry.add("ABS", 1, call -> exact(call, resultType(call), BigDecimal::abs));
    registry.add(
        "SIGN",
        1,
        call -> exact(call, resultType(call), number -> BigDecimal.valueOf(number.signum())));
    registry.add(
        "CEILING",
        1,
        call -> exact(call, wholeType(call), number -> number.setScale(0, RoundingMode.CEILING)));
    registry.add(
        "FLOOR",
        1,
        call -> exact(call, wholeType(call), number -> number.setScale(0, RoundingMode.FLOOR)));
    registry.add(
        "DEGREES",
        1,
        call ->
            exact(
                call,
                wideType(call, 18),
                number -> Numbers.decimal(checked(Math.toDegrees(number.doubleValue())))));
    registry.add(
        "RADIANS",
        1,
        call ->
            exact(
                call,
                wideType(call, 18),
                number -> new BigDecimal(Math.toRadians(number.doubleValue()))));
    registry.add("ROUND", 2, 3, NumberFunctions::round);
    registry.add("POWER", 2, NumberFunctions::power);
    registry.add("PI", 0, call -> new Scalar(FLOAT, values -> Math.PI));
    registry.add(
        "RAND",
        0,
        1,
        call ->
            call.strict(
                FLOAT,
                List.of(INT),
                in ->
                    (in.count() == 0 ? ThreadLocalRandom.current() : new Random(in.integer(0)))
                        .nextDouble()));
    registry.add(
        "ATN2",
        2,
        call -> call.strict(FLOAT, List.of(FLOAT), in -> Math.atan2(in.real(0), in.real(1))));
    registry.add(
        "LOG",
        1,
        2,
        call ->
            call.strict(
                FLOAT,
                List.of(FLOAT),
                in ->
                    checked(logarithm(in.real(0)) / (in.count() > 1 ? logarithm(in.real(1)) : 1))));
    floating(registry, "LOG10", x -> x > 0 ? Math.log10(x) : Double.NaN);
    floating(registry, "EXP", Math::exp);
    floating(registry, "SQRT", Math::sqrt);
    floating(registry, "SQUARE", x -> x * x);
    floating(registry, "SIN", Math::sin);
    floating(registry, "COS", Math::cos);
    floating(registry, "TAN", Math::tan);
    floating(registry, "COT", x -> 1 / Math.tan(x));
    floating(registry, "ASIN", Math::asin);
    floating(registry, "ACOS", Math::acos);
    floating(registry, "ATAN", Math::atan);
  }

  private static void floating(Registry registry, String name, DoubleUnaryOperator operation) {
    registry.add(
        name,
        1,
        call ->
            call.strict(FLOAT, List.of(FLOAT), in -> checked(operation.applyAsDouble(in.real(0)))));
  }

  private static double logarithm(double x) {
    return x > 0 ? Math.log(x) : Double.NaN;
  }

  private static Object checked(double result) {
    if (Double.isNaN(result)) {
      throw new SqlError(3623, "An invalid floating point operation occurred.");
    }
    return Numbers.approximate(result, FLOAT);
  }

  /** Small types widen, and whatever is not an exact number counts as float. */
  private static SqlType resultType(Call call) {
    return switch (call.kind(0)) {
      case NULL, TINYINT, SMALLINT, INT -> INT;
      case SMALLMONEY, MONEY -> SqlType.MONEY;
      case BIGINT, DECIMAL, NUMERIC -> call.type(0);
      default -> FLOAT;
    };
  }

  private static SqlType wholeType(Call call) {
    return call.kind(0).isDecimal()
        ? SqlType.exact(call.kind(0), call.type(0).precision(), 0)
        : resultType(call);
  }

  private static SqlType wideType(Call call, int scale) {
    return call.kind(0).isDecimal() ? SqlType.exact(call.kind(0), 38, scale) : resultType(call);
  }

  private static Scalar exact(Call call, SqlType result, UnaryOperator<BigDecimal> operation) {
    return call.strict(
        result,
        List.of(resultType(call)),
        in -> Numbers.convert(operation.apply(Numbers.decimal(in.get(0))), result, result));
  }

  private static Scalar round(Call call) {
    SqlType result = resultType(call);
    return call.strict(
        result,
        List.of(result, INT),
        in -> {
          RoundingMode mode =
              in.count() > 2 && in.integer(2) != 0 ? RoundingMode.DOWN : RoundingMode.HALF_UP;
          return Numbers.convert(
              Numbers.decimal(in.get(0))
                  .setScale(Math.max(-400, Math.min(400, in.integer(1))), mode),
              result,
              result);
        });
  }

  private static Scalar power(Call call) {
    SqlType result = wideType(call, call.type(0).scale());
    return call.strict(
        result,
        List.of(FLOAT),
        in -> Numbers.convert(checked(Math.pow(in.real(0), in.real(1))), FLOAT, result));
  }
}

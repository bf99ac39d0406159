package io.tailrace.simulator.query;

import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.Locale;

/** The errors that more than one part of a query can raise. */
final class Errors {
  private Errors() {}

  static SqlError noSuchColumn(String name) {
    return new SqlError(207, "Invalid column name '" + name + "'.");
  }

  static SqlError noSuchFunction(String name) {
    return new SqlError(195, 15, 10, "'" + name + "' is not a recognized built-in function name.");
  }

  static SqlError argumentCount(String function, int count) {
    return new SqlError(
        174,
        15,
        1,
        "The %s function requires %d argument(s)."
            .formatted(function.toLowerCase(Locale.ROOT), count));
  }

  static SqlError invalidOperand(SqlType type, String operator) {
    return new SqlError(
        8117,
        "Operand data type %s is invalid for %s operator."
            .formatted(type.kind().sqlName(), operator.toLowerCase(Locale.ROOT)));
  }

  static SqlError overflow(SqlType type) {
    return new SqlError(
        8115,
        16,
        2,
        "Arithmetic overflow error converting expression to data type %s."
            .formatted(type.kind().sqlName()));
  }

  /** Refuses a type that has no order, in ORDER BY, GROUP BY, DISTINCT and the like. */
  static void requireComparable(SqlType type) {
    if (type.kind().isLegacyLarge()) {
      throw new SqlError(
          306,
          "The text, ntext, and image data types cannot be compared or sorted, except when using IS"
              + " NULL or LIKE operator.");
    }
    if (!type.kind().isComparable()) {
      throw new SqlError(
          type.kind() == TypeKind.XML ? 305 : 249,
          "The " + type.kind().sqlName() + " data type cannot be compared or sorted.");
    }
  }
}

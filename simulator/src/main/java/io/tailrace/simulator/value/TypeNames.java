package io.tailrace.simulator.value;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Resolves a type as a declaration writes it, and checks its sizes. */
final class TypeNames {
  private static final Map<String, TypeKind> KINDS = kinds();

  private TypeNames() {}

  private static Map<String, TypeKind> kinds() {
    Map<String, TypeKind> kinds = new HashMap<>();
    for (TypeKind kind : TypeKind.values()) {
      kinds.put(kind.sqlName(), kind);
    }
    kinds.put("int", TypeKind.INT);
    kinds.put("integer", TypeKind.INT);
    kinds.put("rowversion", TypeKind.ROWVERSION);
    kinds.put("dec", TypeKind.DECIMAL);
    kinds.put("double precision", TypeKind.FLOAT);
    kinds.put("character", TypeKind.CHAR);
    kinds.put("char varying", TypeKind.VARCHAR);
    kinds.put("character varying", TypeKind.VARCHAR);
    kinds.put("binary varying", TypeKind.VARBINARY);
    return Map.copyOf(kinds);
  }

  static Optional<SqlType> resolve(String name, List<Integer> arguments, int defaultLength) {
    if (name.equalsIgnoreCase("sysname")) {
      return Optional.of(SqlType.SYSNAME);
    }
    return Optional.ofNullable(KINDS.get(name.toLowerCase(Locale.ROOT)))
        .map(kind -> withSizes(kind, arguments, defaultLength));
  }

  private static SqlType withSizes(TypeKind kind, List<Integer> arguments, int defaultLength) {
    boolean hasLength =
        (kind.isText() || kind.isBinary()) && !kind.isLegacyLarge() && kind != TypeKind.ROWVERSION;
    if (arguments.isEmpty()) {
      return hasLength ? SqlType.sized(kind, defaultLength) : SqlType.of(kind);
    }
    int first = arguments.get(0);
    if (arguments.size() > (kind.isDecimal() ? 2 : 1)) {
      throw new SqlError(102, 15, 1, "Incorrect syntax near ','.");
    }
    if (first == SqlType.MAX && (!hasLength || kind.isPadded())) {
      throw new SqlError(102, 15, 1, "Incorrect syntax near 'max'.");
    }
    if (kind == TypeKind.TIME || kind == TypeKind.DATETIME2 || kind == TypeKind.DATETIMEOFFSET) {
      if (first > 7) {
        throw new SqlError(1002, 15, 1, "Line 1: Specified scale " + first + " is invalid.");
      }
      return SqlType.temporal(kind, first);
    }
    if (first == 0) {
      throw new SqlError(1001, 15, 1, "Line 1: Length or precision specification 0 is invalid.");
    }
    if (hasLength) {
      int limit = Types.lengthLimit(kind);
      if (first > limit) {
        throw new SqlError(
            first > 8000 ? 131 : 2717,
            15,
            2,
            "The size (%d) given to the type '%s' exceeds the maximum allowed for any data type (%d)."
                .formatted(first, kind.sqlName(), limit));
      }
      return SqlType.sized(kind, first);
    }
    if (kind == TypeKind.FLOAT) {
      requirePrecision(first, 53);
      return first <= 24 ? SqlType.REAL : SqlType.FLOAT;
    }
    if (!kind.isDecimal()) {
      throw new SqlError(
          2716,
          "Column, parameter, or variable #1: Cannot specify a column width on data type "
              + kind.sqlName()
              + ".");
    }
    requirePrecision(first, 38);
    int scale = arguments.size() > 1 ? arguments.get(1) : 0;
    if (scale > first) {
      throw new SqlError(192, 15, 1, "The scale must be less than or equal to the precision.");
    }
    return SqlType.exact(kind, first, scale);
  }

  private static void requirePrecision(int precision, int limit) {
    if (precision > limit) {
      throw new SqlError(
          2750,
          "Column or parameter #1: Specified column precision %d is greater than the maximum precision of %d."
              .formatted(precision, limit));
    }
  }
}

package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Values;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A bound aggregate function.
 *
 * @param operands the argument first, if there is one
 */
record Aggregate(
    String name,
    boolean distinct,
    List<Bound> operands,
    SqlType type,
    Supplier<Accumulator> accumulators) {

  /** The state of one group. */
  interface Accumulator {
    /** Takes the argument of the current row, unless it is NULL. */
    void add(Object value);

    @Nullable Object result();
  }

  private static final Set<String> NAMES =
      Set.of(
          "COUNT",
          "COUNT_BIG",
          "SUM",
          "AVG",
          "MIN",
          "MAX",
          "CHECKSUM_AGG",
          "STRING_AGG",
          "STDEV",
          "STDEVP",
          "VAR",
          "VARP");

  static boolean exists(String name) {
    return NAMES.contains(name);
  }

  static Aggregate bind(Scope scope, String name, Expression.Call call) {
    List<Bound> operands = scope.bind(call.arguments());
    boolean count = name.startsWith("COUNT");
    int wanted = name.equals("STRING_AGG") ? 2 : 1;
    if (operands.size() != wanted && !(count && operands.isEmpty())) {
      throw Errors.argumentCount(name, wanted);
    }
    SqlType input = operands.isEmpty() ? SqlType.INT : operands.get(0).type();
    if (input.kind() == TypeKind.NULL
        || input.kind().isLegacyLarge()
        || (call.distinct() && !input.kind().isComparable())) {
      throw Errors.invalidOperand(input, name);
    }
    SqlType type = resultType(name, input);
    Supplier<Accumulator> accumulators =
        switch (name) {
          case "COUNT", "COUNT_BIG" -> () -> Accumulators.count(type);
          case "MIN", "MAX" -> {
            Comparator<@Nullable Object> order = Values.comparator(type);
            yield () -> Accumulators.least(name.equals("MIN") ? order : order.reversed());
          }
          case "SUM", "AVG" -> () -> Accumulators.sum(type, name.equals("AVG"));
          case "CHECKSUM_AGG" -> Accumulators::checksum;
          case "STRING_AGG" -> joiner(scope, call, operands, type);
          default -> () -> Accumulators.spread(name.startsWith("STDEV"), name.endsWith("P"));
        };
    return new Aggregate(name, call.distinct(), operands, type, accumulators);
  }

  boolean nullable() {
    return !name.startsWith("COUNT");
  }

  Accumulator start() {
    Accumulator accumulator = accumulators.get();
    return distinct ? Accumulators.distinct(operands.get(0).type(), accumulator) : accumulator;
  }

  /** The argument for the current row. That of {@code COUNT(*)} is never NULL. */
  @Nullable Object input() {
    return operands.isEmpty() ? "*" : operands.get(0).evaluate();
  }

  private static SqlType resultType(String name, SqlType input) {
    TypeKind kind = input.kind();
    boolean number = kind.isNumber() && kind != TypeKind.BIT;
    SqlType type =
        switch (name) {
          case "COUNT" -> SqlType.INT;
          case "COUNT_BIG" -> SqlType.BIGINT;
          case "MIN", "MAX" -> kind.isComparable() && kind != TypeKind.BIT ? input : null;
          case "SUM" -> number ? sumType(input, 0) : null;
          case "AVG" -> number ? sumType(input, 6) : null;
          case "CHECKSUM_AGG" -> kind == TypeKind.INT ? input : null;
          case "STRING_AGG" -> joinedType(input);
          default -> number ? SqlType.FLOAT : null;
        };
    if (type == null) {
      throw Errors.invalidOperand(input, name);
    }
    return type;
  }

  private static SqlType sumType(SqlType input, int leastScale) {
    TypeKind kind = input.kind();
    if (kind.isDecimal()) {
      return SqlType.exact(kind, 38, Math.max(input.scale(), leastScale));
    } else if (kind.isMoney()) {
      return SqlType.MONEY;
    } else if (kind.isApproximate()) {
      return SqlType.FLOAT;
    }
    return kind == TypeKind.BIGINT ? SqlType.BIGINT : SqlType.INT;
  }

  private static SqlType joinedType(SqlType input) {
    boolean narrow = input.kind().isText() && !input.kind().isUnicode();
    TypeKind kind = narrow ? TypeKind.VARCHAR : TypeKind.NVARCHAR;
    return SqlType.sized(kind, input.isMax() ? SqlType.MAX : Types.lengthLimit(kind))
        .withCollationOf(input);
  }

  private static Supplier<Accumulator> joiner(
      Scope scope, Expression.Call call, List<Bound> operands, SqlType type) {
    if (scope.context().surroundings().serverVersion() < 2017) {
      throw Errors.noSuchFunction(call.name().object());
    }
    operands.set(0, operands.get(0).as(type));
    Bound separator = operands.get(1).as(type);
    Ordering order = Ordering.bind(scope, call.withinGroup());
    operands.addAll(order.keys());
    return () -> Accumulators.join(type, separator, order);
  }
}

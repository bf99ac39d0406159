package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.Like;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds search conditions. Their values are true, false, and null for unknown. */
final class Conditions {
  /** The operator of IN. The first operand is tested against the rest, in {@code type}. */
  record Membership(SqlType type) {}

  private enum Connective {
    AND,
    OR
  }

  private Conditions() {}

  static Bound bind(Scope scope, Expression.Condition condition) {
    if (condition instanceof Expression.Compare compare) {
      return Comparison.bind(
          compare.operator(), scope.bind(compare.left()), scope.bind(compare.right()));
    } else if (condition instanceof Expression.And and) {
      return connect(Connective.AND, scope.bind(and.left()), scope.bind(and.right()));
    } else if (condition instanceof Expression.Or or) {
      return connect(Connective.OR, scope.bind(or.left()), scope.bind(or.right()));
    } else if (condition instanceof Expression.Not not) {
      Bound operand = scope.bind(not.operand());
      return Bound.of(
          SqlType.BIT,
          "NOT",
          List.of(operand),
          () -> operand.evaluate() instanceof Boolean truth ? Boolean.valueOf(!truth) : null);
    } else if (condition instanceof Expression.IsNull test) {
      Bound operand = scope.bind(test.operand());
      return Bound.of(SqlType.BIT, "IS NULL", List.of(operand), () -> operand.evaluate() == null);
    } else if (condition instanceof Expression.Like like) {
      return like(scope, like);
    } else if (condition instanceof Expression.InList in) {
      return inList(scope.bind(in.operand()), scope.bind(in.values()));
    } else if (condition instanceof Expression.InSelect in) {
      return Subqueries.in(scope, scope.bind(in.operand()), in.select());
    }
    return Subqueries.exists(scope, ((Expression.Exists) condition).select());
  }

  /** Binds a WHERE, ON or HAVING clause into the conditions that must all be true. */
  static List<Bound> conjuncts(Scope scope, @Nullable Expression condition) {
    List<Bound> conjuncts = new ArrayList<>();
    if (condition instanceof Expression.And and) {
      conjuncts.addAll(conjuncts(scope, and.left()));
      conjuncts.addAll(conjuncts(scope, and.right()));
    } else if (condition != null) {
      conjuncts.add(scope.bind(condition));
    }
    return conjuncts;
  }

  /** The hash keys of all the values, with null for NULL. */
  static Set<@Nullable Object> keys(SqlType type, Cursor values) {
    Set<@Nullable Object> keys = new HashSet<>();
    for (@Nullable Object[] row = values.next(); row != null; row = values.next()) {
      keys.add(Values.hashKey(type, row[0]));
    }
    return keys;
  }

  /** IN, which is unknown if the value is not found and either side has a NULL. */
  static @Nullable Boolean isAmong(Bound subject, Set<@Nullable Object> keys) {
    if (keys.isEmpty()) {
      return false;
    }
    Object value = subject.evaluate();
    if (value != null && keys.contains(Values.hashKey(subject.type(), value))) {
      return true;
    }
    return (value == null || keys.contains(null)) ? null : Boolean.FALSE;
  }

  private static Bound connect(Connective connective, Bound left, Bound right) {
    Boolean deciding = connective == Connective.OR;
    return Bound.of(
        SqlType.BIT,
        connective,
        List.of(left, right),
        () -> {
          Object first = left.evaluate();
          if (deciding.equals(first)) {
            return first;
          }
          Object second = right.evaluate();
          return (first != null || deciding.equals(second)) ? second : null;
        });
  }

  private static Bound inList(Bound operand, List<Bound> values) {
    SqlType type = operand.type();
    for (Bound value : values) {
      type = Types.forComparison(type, value.type());
    }
    SqlType common = type;
    Bound subject = Comparison.widen(operand, common);
    List<Bound> candidates = values.stream().map(value -> Comparison.widen(value, common)).toList();
    Bound keys = Bound.of(common, "keys", values, () -> new HashSet<>(Bound.hashKey(candidates)));
    List<Bound> operands = new ArrayList<>(values);
    operands.add(0, operand);
    return Bound.of(
        SqlType.BIT, new Membership(common), operands, () -> isAmong(subject, asKeys(keys)));
  }

  /** The value of an expression that stands for a set of hash keys. */
  @SuppressWarnings("unchecked") // Only such expressions are passed.
  static Set<@Nullable Object> asKeys(Bound keys) {
    return (Set<@Nullable Object>) requireNonNull(keys.evaluate());
  }

  private static Bound like(Scope scope, Expression.Like like) {
    Bound operand = asText(scope, scope.bind(like.operand()));
    Bound pattern = asText(scope, scope.bind(like.pattern()));
    Bound escape = like.escape() == null ? null : asText(scope, scope.bind(like.escape()));
    boolean unicode = operand.type().kind().isUnicode() || pattern.type().kind().isUnicode();
    SqlType type =
        (unicode ? SqlType.nvarchar(SqlType.MAX) : SqlType.varchar(SqlType.MAX))
            .withCollationOf(Types.collationSource(operand.type(), pattern.type(), "like"));
    Bound matcher =
        Bound.of(
            type,
            "pattern",
            escape == null ? List.of(pattern) : List.of(pattern, escape),
            () -> compile(pattern, escape, type));
    return Bound.of(
        SqlType.BIT,
        "LIKE",
        List.of(operand, matcher),
        () ->
            (operand.evaluate() instanceof String text
                    && matcher.evaluate() instanceof Like compiled)
                ? Boolean.valueOf(compiled.matches(text))
                : null);
  }

  private static @Nullable Like compile(Bound pattern, @Nullable Bound escape, SqlType type) {
    if (!(pattern.evaluate() instanceof String text)) {
      return null;
    }
    if (escape == null) {
      return Like.compile(text, null, type);
    }
    if (!(escape.evaluate() instanceof String mark)) {
      return null;
    }
    if (mark.length() != 1) {
      throw new SqlError(
          506, "The invalid escape character \"" + mark + "\" was specified in a LIKE predicate.");
    }
    return Like.compile(text, mark.charAt(0), type);
  }

  private static Bound asText(Scope scope, Bound operand) {
    return operand.type().kind().isText()
        ? operand
        : operand.as(SqlType.varchar(8000).withCollation(scope.context().collation()));
  }
}

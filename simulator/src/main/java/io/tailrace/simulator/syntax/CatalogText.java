package io.tailrace.simulator.syntax;

import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes an expression as the catalog keeps it: names in brackets, numbers in parentheses, and few
 * spaces.
 */
public final class CatalogText {
  private CatalogText() {}

  public static String of(Expression expression) {
    return "(" + write(expression) + ")";
  }

  private static String write(Expression expression) {
    if (expression instanceof Expression.Literal literal) {
      return literal(literal);
    } else if (expression instanceof Expression.ColumnReference column) {
      return column.parts().stream().map(CatalogText::quote).collect(Collectors.joining("."));
    } else if (expression instanceof Expression.Variable variable) {
      return variable.name().toLowerCase(Locale.ROOT);
    } else if (expression instanceof Expression.Unary unary) {
      return unary(unary);
    } else if (expression instanceof Expression.Binary binary) {
      return operand(binary.left(), binary) + symbol(binary) + operand(binary.right(), binary);
    } else if (expression instanceof Expression.Cast cast) {
      return "%sCONVERT(%s,%s%s)"
          .formatted(
              cast.orNull() ? "TRY_" : "",
              type(cast.type()),
              write(cast.operand()),
              optional(",", cast.style()));
    } else if (expression instanceof Expression.Parse parse) {
      return "%sparse(%s AS %s%s)"
          .formatted(
              parse.orNull() ? "try_" : "",
              write(parse.operand()),
              type(parse.type()),
              optional(" USING ", parse.culture()));
    } else if (expression instanceof Expression.Collate collate) {
      return of(collate.operand()) + " collate " + collate.collation();
    } else if (expression instanceof Expression.AtTimeZone zone) {
      return "(%s AT TIME ZONE %s)".formatted(tight(zone.operand()), tight(zone.zone()));
    } else if (expression instanceof Expression.Case choice) {
      return choice.branches().stream()
          .map(branch -> " when " + write(branch.condition()) + " then " + write(branch.result()))
          .collect(Collectors.joining("", "case", optional(" else ", choice.otherwise()) + " end"));
    } else if (expression instanceof Expression.Call call) {
      return call(call);
    } else if (expression instanceof Expression.Member member) {
      List<Expression> arguments = member.arguments();
      return tight(member.target())
          + "."
          + quote(member.name())
          + (arguments == null ? "" : arguments(arguments));
    } else if (expression instanceof Expression.StaticCall call) {
      return quote(call.type()) + "::" + call.method() + arguments(call.arguments());
    }
    return condition(expression);
  }

  private static String condition(Expression condition) {
    if (condition instanceof Expression.Compare compare) {
      String symbol =
          switch (compare.operator()) {
            case EQUAL -> "=";
            case NOT_EQUAL -> "<>";
            case LESS -> "<";
            case LESS_OR_EQUAL -> "<=";
            case GREATER -> ">";
            case GREATER_OR_EQUAL -> ">=";
          };
      return tight(compare.left()) + symbol + tight(compare.right());
    } else if (condition instanceof Expression.And and) {
      return conjunct(and.left()) + " AND " + conjunct(and.right());
    } else if (condition instanceof Expression.Or or) {
      return write(or.left()) + " OR " + write(or.right());
    } else if (condition instanceof Expression.Not not) {
      return not.operand() instanceof Expression.IsNull test
          ? tight(test.operand()) + " IS NOT NULL"
          : "NOT " + of(not.operand());
    } else if (condition instanceof Expression.IsNull test) {
      return tight(test.operand()) + " IS NULL";
    } else if (condition instanceof Expression.Like like) {
      return tight(like.operand())
          + " like "
          + tight(like.pattern())
          + optional(" escape ", like.escape());
    } else if (condition instanceof Expression.InList in) {
      List<String> tests = new ArrayList<>();
      in.values().forEach(value -> tests.add(0, tight(in.operand()) + "=" + tight(value)));
      return String.join(" OR ", tests);
    }
    throw new SqlError(
        1046,
        15,
        1,
        "Subqueries are not allowed in this context. Only scalar expressions are allowed.");
  }

  private static String literal(Expression.Literal literal) {
    String text = literal.text();
    return switch (literal.kind()) {
      case NULL -> "NULL";
      case INTEGER, DECIMAL, FLOAT -> "(" + text + ")";
      case MONEY -> "($" + text + ")";
      case STRING -> "'" + text.replace("'", "''") + "'";
      case UNICODE_STRING -> "N'" + text.replace("'", "''") + "'";
      case BINARY -> "0x" + text;
    };
  }

  private static String unary(Expression.Unary unary) {
    String operand = tight(unary.operand());
    return switch (unary.operator()) {
      case PLUS -> operand;
      case BIT_NOT -> "~" + operand;
      case MINUS -> isNegativeNumber(unary) ? "(-" + operand.substring(1) : " -" + operand;
    };
  }

  private static boolean isNegativeNumber(Expression.Unary unary) {
    return unary.operator() == Expression.UnaryOperator.MINUS
        && unary.operand() instanceof Expression.Literal number
        && literal(number).startsWith("(");
  }

  private static String call(Expression.Call call) {
    Name name = call.name();
    List<Expression> arguments = call.arguments();
    if (name.schema() != null) {
      return quote(name.schema()) + "." + quote(name.object()) + arguments(arguments);
    }
    String function = name.object().toLowerCase(Locale.ROOT);
    if (OperandParser.TAKES_DATE_PART.contains(function.toUpperCase(Locale.ROOT))) {
      return function
          + "("
          + ((Expression.Literal) arguments.get(0)).text()
          + ","
          + arguments(arguments.subList(1, arguments.size())).substring(1);
    }
    return switch (function) {
      case "year", "month", "day" ->
          "datepart(" + function + "," + arguments(arguments).substring(1);
      case "current_timestamp" -> "getdate()";
      case "system_user" -> "suser_sname()";
      case "user", "current_user", "session_user" -> "user_name()";
      default -> function + arguments(arguments);
    };
  }

  /** Only a product inside a sum goes without parentheses. */
  private static String operand(Expression operand, Expression.Binary of) {
    return operand instanceof Expression.Binary inner && isProduct(inner) && !isProduct(of)
        ? write(operand)
        : tight(operand);
  }

  private static char symbol(Expression.Binary binary) {
    return switch (binary.operator()) {
      case ADD -> '+';
      case SUBTRACT -> '-';
      case MULTIPLY -> '*';
      case DIVIDE -> '/';
      case MODULO -> '%';
      case BIT_AND -> '&';
      case BIT_OR -> '|';
      case BIT_XOR -> '^';
    };
  }

  private static boolean isProduct(Expression.Binary binary) {
    return switch (binary.operator()) {
      case MULTIPLY, DIVIDE, MODULO -> true;
      default -> false;
    };
  }

  /** In parentheses if it has an operator at its top. */
  private static String tight(Expression operand) {
    return operand instanceof Expression.Binary
            || (operand instanceof Expression.Unary unary && !isNegativeNumber(unary))
        ? of(operand)
        : write(operand);
  }

  private static String conjunct(Expression condition) {
    return condition instanceof Expression.Or || condition instanceof Expression.InList
        ? of(condition)
        : write(condition);
  }

  private static String optional(String prefix, @Nullable Expression part) {
    return part == null ? "" : prefix + write(part);
  }

  private static String arguments(List<Expression> arguments) {
    return arguments.stream().map(CatalogText::write).collect(Collectors.joining(",", "(", ")"));
  }

  private static String type(TypeName type) {
    String name = quote(type.name().toLowerCase(Locale.ROOT));
    return type.arguments().isEmpty()
        ? name
        : type.arguments().stream()
            .map(size -> size == TypeName.MAX ? "max" : size.toString())
            .collect(Collectors.joining(",", name + "(", ")"));
  }

  private static String quote(String name) {
    return "[" + name.replace("]", "]]") + "]";
  }
}

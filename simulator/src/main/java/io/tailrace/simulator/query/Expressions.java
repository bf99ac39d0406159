package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.Arithmetic;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Literals;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.TypedValue;
import io.tailrace.simulator.value.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Binds scalar expressions. */
final class Expressions {
  static final Bound NULL = Bound.literal(new TypedValue(SqlType.NULL, null));

  private Expressions() {}

  static Bound bind(Scope scope, Expression expression) {
    if (expression instanceof Expression.Literal literal) {
      return literal(scope, literal);
    } else if (expression instanceof Expression.ColumnReference reference) {
      return column(scope, reference);
    } else if (expression instanceof Expression.Variable variable) {
      return variable(scope.context(), variable.name());
    } else if (expression instanceof Expression.Condition condition) {
      return Conditions.bind(scope, condition);
    } else if (expression instanceof Expression.Binary binary) {
      return binary(scope, binary);
    } else if (expression instanceof Expression.Unary unary) {
      return unary(scope, unary);
    } else if (expression instanceof Expression.Cast cast) {
      return Casts.bind(scope, cast);
    } else if (expression instanceof Expression.Parse parse) {
      return Casts.parse(scope, parse);
    } else if (expression instanceof Expression.Collate collate) {
      return Casts.collate(scope.bind(collate.operand()), collation(scope, collate.collation()));
    } else if (expression instanceof Expression.Case choice) {
      return choice(scope, choice);
    } else if (expression instanceof Expression.Call call) {
      return Calls.bind(scope, call);
    } else if (expression instanceof Expression.AtTimeZone zone) {
      return Calls.atTimeZone(scope.bind(zone.operand()), scope.bind(zone.zone()));
    } else if (expression instanceof Expression.Member member) {
      List<Expression> arguments = member.arguments() == null ? List.of() : member.arguments();
      return Calls.method(scope.bind(member.target()), member.name(), scope.bind(arguments));
    } else if (expression instanceof Expression.StaticCall call) {
      return Calls.staticMethod(call.type(), call.method(), scope.bind(call.arguments()));
    } else if (expression instanceof Expression.Subquery subquery) {
      return Subqueries.scalar(scope, subquery.select());
    }
    throw new SqlError(156, 15, 1, "Incorrect syntax near the keyword 'DEFAULT'.");
  }

  /** The type in which all the expressions meet. */
  static SqlType commonType(List<Bound> expressions) {
    SqlType type = SqlType.NULL;
    for (Bound expression : expressions) {
      type = Types.common(type, expression.type());
    }
    return type;
  }

  private static Bound literal(Scope scope, Expression.Literal literal) {
    String text = literal.text();
    return Bound.literal(
        switch (literal.kind()) {
          case NULL -> new TypedValue(SqlType.NULL, null);
          case INTEGER, DECIMAL, FLOAT -> Literals.number(text);
          case MONEY -> Literals.money(text);
          case STRING -> Literals.text(text, false, scope.context().collation());
          case UNICODE_STRING -> Literals.text(text, true, scope.context().collation());
          case BINARY -> Literals.binary(HexFormat.of().parseHex(text));
        });
  }

  private static Bound column(Scope scope, Expression.ColumnReference reference) {
    List<String> parts = reference.parts();
    Bound column = scope.column(parts);
    if (column != null) {
      return column;
    }
    if (parts.size() == 1) {
      throw Errors.noSuchColumn(reference.column());
    }
    Bound receiver = scope.column(parts.subList(0, parts.size() - 1));
    if (receiver != null) {
      return Calls.method(receiver, reference.column(), List.of());
    }
    throw new SqlError(
        4104, "The multi-part identifier \"" + String.join(".", parts) + "\" could not be bound.");
  }

  private static Bound variable(Context context, String name) {
    Surroundings surroundings = context.surroundings();
    TypedValue present = surroundings.variable(name);
    boolean changes = context.assigns(name);
    return new Bound(
        present.type(),
        true,
        name.toLowerCase(Locale.ROOT),
        List.of(),
        changes ? Set.of(Slot.VOLATILE) : Set.of(),
        changes ? () -> surroundings.variable(name).value() : present::value);
  }

  private static Bound binary(Scope scope, Expression.Binary binary) {
    Bound left = scope.bind(binary.left());
    Bound right = scope.bind(binary.right());
    Arithmetic.Binary operation =
        Arithmetic.bind(
            Arithmetic.Operator.valueOf(binary.operator().name()), left.type(), right.type());
    return Bound.of(
        operation.type(),
        binary.operator(),
        List.of(left, right),
        () -> operation.apply(left.evaluate(), right.evaluate()));
  }

  private static Bound unary(Scope scope, Expression.Unary unary) {
    Bound operand = scope.bind(unary.operand());
    if (unary.operator() == Expression.UnaryOperator.PLUS) {
      return operand;
    }
    Arithmetic.Unary operation =
        unary.operator() == Expression.UnaryOperator.MINUS
            ? Arithmetic.negate(operand.type())
            : Arithmetic.bitNot(operand.type());
    return Bound.of(
            operation.type(),
            unary.operator(),
            List.of(operand),
            () -> operation.apply(operand.evaluate()))
        .withNullable(operand.nullable());
  }

  private static Collation collation(Scope scope, String name) {
    return name.equalsIgnoreCase("DATABASE_DEFAULT") || name.equalsIgnoreCase("CATALOG_DEFAULT")
        ? scope.context().collation()
        : Collation.named(name);
  }

  private static Bound choice(Scope scope, Expression.Case choice) {
    List<Bound> conditions = new ArrayList<>();
    List<Bound> results = new ArrayList<>();
    for (Expression.When branch : choice.branches()) {
      conditions.add(scope.bind(branch.condition()));
      results.add(scope.bind(branch.result()));
    }
    results.add(choice.otherwise() == null ? NULL : scope.bind(choice.otherwise()));
    SqlType type = commonType(results);
    if (type.kind() == TypeKind.NULL) {
      throw new SqlError(
          8133,
          "At least one of the result expressions in a CASE specification must be an expression"
              + " other than the NULL constant.");
    }
    results.replaceAll(result -> result.as(type));
    List<Bound> operands = new ArrayList<>(conditions);
    operands.addAll(results);
    return Bound.of(
            type,
            "CASE",
            operands,
            () -> {
              int branch = 0;
              while (branch < conditions.size() && !conditions.get(branch).isTrue()) {
                branch++;
              }
              return results.get(branch).evaluate();
            })
        .withNullable(results.stream().anyMatch(Bound::nullable));
  }
}

package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.function.Argument;
import io.tailrace.simulator.function.Functions;
import io.tailrace.simulator.function.Scalar;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Binds calls of functions and methods. */
final class Calls {
  private Calls() {}

  static Bound bind(Scope scope, Expression.Call call) {
    Name name = call.name();
    String function = name.schema() == null ? name.object().toUpperCase(Locale.ROOT) : "";
    if (call.over() != null) {
      if (scope.windows() == null) {
        throw new SqlError(
            4108, 15, 1, "Windowed functions can only appear in the SELECT or ORDER BY clauses.");
      }
      return scope.windows().add(scope.allowing(scope.aggregates(), null), function, call);
    }
    if (Aggregate.exists(function)) {
      if (scope.aggregates() == null) {
        throw new SqlError(
            147,
            15,
            1,
            "An aggregate may appear only in the select list, the HAVING clause or the ORDER BY"
                + " clause, and not inside another aggregate.");
      }
      return scope.aggregates().add(Aggregate.bind(scope.allowing(null, null), function, call));
    }
    if (WindowFunction.exists(function)) {
      throw new SqlError(10753, 15, 3, "The function '" + function + "' must have an OVER clause.");
    }
    List<Bound> arguments = scope.bind(call.arguments());
    return switch (function) {
      case "COALESCE" -> coalesce(arguments);
      case "NULLIF" -> nullIf(arguments);
      case "" -> qualified(scope, name, arguments);
      default -> builtIn(scope, name, function, arguments);
    };
  }

  static Bound method(Bound receiver, String name, List<Bound> arguments) {
    List<Bound> operands = new ArrayList<>(arguments);
    operands.add(0, receiver);
    return apply("." + name, Functions.method(name, describe(operands)), operands);
  }

  static Bound staticMethod(String type, String name, List<Bound> arguments) {
    return apply(
        type + "::" + name, Functions.staticMethod(type, name, describe(arguments)), arguments);
  }

  static Bound atTimeZone(Bound time, Bound zone) {
    List<Bound> operands = List.of(time, zone);
    List<Argument> described = describe(operands);
    return apply(
        "AT TIME ZONE", Functions.atTimeZone(described.get(0), described.get(1)), operands);
  }

  static List<Argument> describe(List<Bound> arguments) {
    List<Argument> described = new ArrayList<>();
    for (Bound argument : arguments) {
      boolean literal = argument.operator() instanceof Bound.Literal;
      described.add(new Argument(argument.type(), literal ? argument.evaluate() : null));
    }
    return described;
  }

  private static Bound builtIn(Scope scope, Name name, String function, List<Bound> arguments) {
    List<Argument> described = describe(arguments);
    Scalar scalar =
        scope
            .context()
            .surroundings()
            .function(name, described)
            .or(() -> Functions.bind(function, described))
            .orElseThrow(() -> Errors.noSuchFunction(name.object()));
    if (Functions.isVolatile(function)) {
      Set<Slot> slots = new HashSet<>(Bound.slotsOf(arguments));
      slots.add(Slot.VOLATILE);
      return new Bound(
          scalar.type(),
          true,
          function,
          arguments,
          slots,
          () -> scalar.body().apply(Bound.evaluateAll(arguments)));
    }
    Bound result = apply(function, scalar, arguments);
    return function.equals("ISNULL")
        ? result.withNullable(arguments.stream().allMatch(Bound::nullable))
        : result;
  }

  /** Either a method of a column, or a function in a schema. */
  private static Bound qualified(Scope scope, Name name, List<Bound> arguments) {
    String schema = requireNonNull(name.schema());
    Optional<Scalar> function = scope.context().surroundings().function(name, describe(arguments));
    if (function.isPresent()) {
      return apply(name.toString().toUpperCase(Locale.ROOT), function.get(), arguments);
    }
    Bound receiver =
        scope.column(name.database() == null ? List.of(schema) : List.of(name.database(), schema));
    if (receiver == null) {
      throw new SqlError(
          4121,
          "Cannot find either column \""
              + schema
              + "\" or the user-defined function or aggregate \""
              + name
              + "\", or the name is ambiguous.");
    }
    return method(receiver, name.object(), arguments);
  }

  private static Bound apply(String name, Scalar scalar, List<Bound> arguments) {
    Scalar.Body body = scalar.body();
    return Bound.of(scalar.type(), name, arguments, () -> body.apply(Bound.evaluateAll(arguments)));
  }

  private static Bound coalesce(List<Bound> arguments) {
    if (arguments.size() < 2) {
      throw new SqlError(102, 15, 1, "Incorrect syntax near ')'.");
    }
    SqlType type = Expressions.commonType(arguments);
    if (type.kind() == TypeKind.NULL) {
      throw new SqlError(
          4127,
          "At least one of the arguments to COALESCE must be an expression that is not the NULL"
              + " constant.");
    }
    List<Bound> choices = arguments.stream().map(argument -> argument.as(type)).toList();
    return Bound.of(
        type,
        "COALESCE",
        arguments,
        () -> {
          Object value = null;
          for (int choice = 0; value == null && choice < choices.size(); choice++) {
            value = choices.get(choice).evaluate();
          }
          return value;
        });
  }

  private static Bound nullIf(List<Bound> arguments) {
    if (arguments.size() != 2) {
      throw Errors.argumentCount("NULLIF", 2);
    }
    Bound value = arguments.get(0);
    Bound equal = Comparison.bind(Expression.ComparisonOperator.EQUAL, value, arguments.get(1));
    return Bound.of(
        value.type(), "NULLIF", arguments, () -> equal.isTrue() ? null : value.evaluate());
  }
}

package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.function.Argument;
import io.tailrace.simulator.function.Scalar;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Parser;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A built-in function that needs more than its arguments. */
public final class SystemFunction {
  /** Gets one value for each parameter, converted to its type. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object apply(Caller caller, @Nullable Object[] arguments);
  }

  private final SqlType type;
  private final List<Statement.Declaration> parameters;
  private final Body body;
  private final boolean converts;

  /** A parameter with a default may be left out, and is then null. */
  public SystemFunction(SqlType type, String parameters, Body body) {
    this(type, Parser.parameters(parameters), body, true);
  }

  private SystemFunction(
      SqlType type, List<Statement.Declaration> parameters, Body body, boolean converts) {
    this.type = type;
    this.parameters = parameters;
    this.body = body;
    this.converts = converts;
  }

  /** The same function, refusing arguments of other types than those of its parameters. */
  public SystemFunction withoutConversions() {
    return new SystemFunction(type, parameters, body, false);
  }

  /** One whose result is NULL whenever its first argument is. */
  public static SystemFunction strict(SqlType type, String parameters, Body body) {
    return new SystemFunction(
        type,
        parameters,
        (caller, arguments) -> arguments[0] == null ? null : body.apply(caller, arguments));
  }

  public Scalar bind(Caller caller, Name name, List<Argument> arguments) {
    long required = parameters.stream().filter(parameter -> parameter.value() == null).count();
    if (arguments.size() < required || arguments.size() > parameters.size()) {
      throw name.schema() == null
          ? new SqlError(
              174, 15, 1, "The %s function requires %d argument(s).".formatted(name, required))
          : wrongArgumentCount(name.toString(), arguments.size() < required);
    }
    List<Converter> converters = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      SqlType given = arguments.get(i).type();
      SqlType wanted = Shape.type(parameters.get(i).type());
      if (!converts && given.kind() != wanted.kind()) {
        throw new SqlError(
            8116,
            "Argument data type %s is invalid for argument %d of %s function."
                .formatted(given.kind().sqlName(), i + 1, name));
      }
      converters.add(Conversions.implicit(given, wanted));
    }
    return new Scalar(
        type.withCollation(caller.catalog().collation()),
        values -> {
          @Nullable Object[] converted = new Object[parameters.size()];
          for (int i = 0; i < values.length; i++) {
            converted[i] = converters.get(i).convert(values[i]);
          }
          return body.apply(caller, converted);
        });
  }

  public static SqlError wrongArgumentCount(String routine, boolean tooFew) {
    return tooFew
        ? new SqlError(
            313,
            16,
            3,
            "An insufficient number of arguments were supplied for the procedure or function "
                + routine
                + ".")
        : new SqlError(
            8144, 16, 2, "Procedure or function " + routine + " has too many arguments specified.");
  }
}

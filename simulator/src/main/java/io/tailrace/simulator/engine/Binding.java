package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.Parameter;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Matches the arguments of a call to the parameters of what is called. */
final class Binding {
  private Binding() {}

  /** Gives the name of the parameter that each argument is for. */
  static List<String> match(
      String routine, List<Statement.Declaration> parameters, List<Parameter> arguments) {
    List<String> names = new ArrayList<>();
    boolean named = false;
    for (Parameter argument : arguments) {
      if (named && argument.name().isEmpty()) {
        throw new SqlError(
            119,
            "Must pass parameter number %d and subsequent parameters as '@name = value'."
                .formatted(names.size() + 1));
      }
      named = !argument.name().isEmpty();
      if (names.size() == parameters.size()) {
        throw SystemFunction.wrongArgumentCount(routine, false);
      }
      Statement.Declaration parameter =
          named ? find(routine, parameters, argument.name()) : parameters.get(names.size());
      if (names.contains(parameter.name())) {
        throw new SqlError(
            8143, "Parameter '" + parameter.name() + "' was supplied multiple times.");
      }
      if (argument.output() && !parameter.output()) {
        throw new SqlError(
            8162,
            "The formal parameter \"%s\" was not declared as an OUTPUT parameter, but the actual parameter passed in requested output."
                .formatted(parameter.name()));
      }
      names.add(parameter.name());
    }
    return names;
  }

  private static Statement.Declaration find(
      String routine, List<Statement.Declaration> parameters, String name) {
    return parameters.stream()
        .filter(parameter -> parameter.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () -> new SqlError(8145, name + " is not a parameter for procedure " + routine + "."));
  }

  /** Makes the parameters variables of the frame, with their arguments or their defaults. */
  static List<String> bind(
      Frame frame,
      String routine,
      List<Statement.Declaration> parameters,
      List<Parameter> arguments,
      Function<String, SqlError> missing) {
    List<String> names = match(routine, parameters, arguments);
    for (Statement.Declaration parameter : parameters) {
      frame.declare(parameter.name(), frame.session.catalog().type(parameter.type()));
      int place = names.indexOf(parameter.name());
      Expression initial = parameter.value();
      if (place >= 0 && !arguments.get(place).useDefault()) {
        frame.assign(
            parameter.name(),
            new TypedValue(arguments.get(place).type(), arguments.get(place).value()));
      } else if (initial != null) {
        frame.assign(parameter.name(), new Scope(frame).evaluate(initial));
      } else {
        throw missing.apply(parameter.name());
      }
    }
    return names;
  }

  /** The output arguments, with the values that their parameters have now. */
  static List<Parameter> outputs(Frame frame, List<String> names, List<Parameter> arguments) {
    List<Parameter> outputs = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      Parameter argument = arguments.get(i);
      if (argument.output()) {
        TypedValue value = frame.variable(names.get(i));
        outputs.add(
            argument.withValue(
                Conversions.implicit(value.type(), argument.type()).convert(value.value())));
      }
    }
    return outputs;
  }
}

package io.tailrace.simulator.engine;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** THROW and RAISERROR. */
record Raising(Frame frame, Scope scope) {
  private static final int USER_ERROR = 50_000;

  void throwError(Statement.Throw statement) {
    List<Expression> arguments = statement.arguments();
    SqlError error;
    if (arguments.isEmpty()) {
      error = Objects.requireNonNull(frame.session.handled).error;
    } else {
      int number = number(arguments.get(0));
      if (number < USER_ERROR) {
        throw new SqlError(
            35100,
            "Error number %d in the THROW statement is outside the valid range. Specify an error number in the valid range of 50000 to 2147483647."
                .formatted(number));
      }
      error = new SqlError(number, 16, number(arguments.get(2)), scope.text(arguments.get(1)));
    }
    frame.raise(error, "", Reach.BATCH, frame.session.settings().isOn("XACT_ABORT"));
  }

  /** Unlike every other error, this one ends nothing even under XACT_ABORT. */
  void raiseError(Statement.RaiseError statement) {
    List<Expression> arguments = new ArrayList<>(statement.arguments());
    int state = number(arguments.remove(2));
    int severity = Math.max(0, Math.min(25, number(arguments.remove(1))));
    if (severity > 18 && !frame.session.account().sysadmin()) {
      throw new SqlError(
          2754,
          "Error severity levels greater than 18 can only be specified by members of the sysadmin role.");
    }
    String text =
        scope.text(
            new Expression.Call(Name.of("FORMATMESSAGE"), arguments, false, List.of(), null));
    SqlError error = new SqlError(USER_ERROR, severity, state, text);
    if (severity > 10) {
      frame.raise(error, "", Reach.STATEMENT, false);
    } else {
      frame.session.lastErrorNumber = 0;
      frame.output.sink().info(error, "", frame.line);
      frame.output.sink().flush();
    }
  }

  private int number(Expression expression) {
    TypedValue value = scope.evaluate(expression);
    return (int)
        Objects.requireNonNullElse(
            Conversions.implicit(value.type(), SqlType.INT).convert(value.value()), 0);
  }
}

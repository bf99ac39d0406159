package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Parameter;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypedValue;
import java.util.ArrayList;
import java.util.List;

/** A call of a procedure by name, with typed parameters. */
record RemoteCall(String procedure, List<Parameter> parameters) {
  private static final int BY_NUMBER = 0xFFFF;
  private static final int NEXT_CALL = 0xFF;
  private static final int FIRST_NUMBERED = 10;
  private static final List<String> NUMBERED =
      List.of(
          "sp_executesql",
          "sp_prepare",
          "sp_execute",
          "sp_prepexec",
          "sp_prepexecrpc",
          "sp_unprepare");

  /** One message holds several calls when a client sends a batch of prepared statements. */
  static List<RemoteCall> readAll(Input in, Collation collation) {
    List<RemoteCall> calls = new ArrayList<>();
    while (in.remaining() > 0) {
      String procedure = procedure(in);
      in.int16(); // The options concern cached plans and metadata.
      List<Parameter> parameters = new ArrayList<>();
      while (in.remaining() > 0) {
        int nameLength = in.int8();
        if (nameLength == NEXT_CALL) {
          break;
        }
        String name = in.text(nameLength);
        int status = in.int8();
        TypedValue typed = ValueReader.read(in, collation);
        parameters.add(
            new Parameter(name, typed.type(), typed.value(), (status & 1) != 0, (status & 2) != 0));
      }
      calls.add(new RemoteCall(procedure, parameters));
    }
    return calls;
  }

  private static String procedure(Input in) {
    int nameLength = in.int16();
    if (nameLength != BY_NUMBER) {
      return in.text(nameLength);
    }
    int number = in.int16();
    if (number < FIRST_NUMBERED) {
      throw SqlError.notImplemented("server cursors");
    }
    return NUMBERED.get(number - FIRST_NUMBERED);
  }

  Parameter parameter(int index) {
    if (index >= parameters.size()) {
      throw new SqlError(
          313,
          "An insufficient number of arguments were supplied for the procedure or function "
              + procedure
              + ".");
    }
    return parameters.get(index);
  }
}

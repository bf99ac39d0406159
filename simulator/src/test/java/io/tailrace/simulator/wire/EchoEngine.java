package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Command;
import io.tailrace.simulator.endpoint.Engine;
import io.tailrace.simulator.endpoint.Login;
import io.tailrace.simulator.endpoint.Parameter;
import io.tailrace.simulator.endpoint.ProcedureResult;
import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.endpoint.Session;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Answers a batch with whatever the test has set, and a call with a row of its own arguments. */
final class EchoEngine implements Engine, Interceptor {
  final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  volatile Consumer<Sink> answer = sink -> {};

  static void select(Sink sink, List<SqlType> types, Object... row) {
    sink.columns(types.stream().map(type -> new ResultColumn("value", type, true)).toList());
    sink.row(row);
    sink.done(Command.SELECT, 1);
  }

  TdsServer listen() throws IOException {
    return TdsServer.start(0, new TdsServer.Settings(this, 16, Duration.ZERO, this));
  }

  static Connection connect(TdsServer server, String properties) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:sqlserver://127.0.0.1:"
            + server.port()
            + ";connectRetryCount=0;socketTimeout=60000;"
            + properties,
        "sa",
        "pä$$wörd");
  }

  @Override
  public Session login(Login login) {
    if (!login.password().equals("pä$$wörd")) {
      throw new SqlError(18456, 14, 1, "Login failed for user '" + login.user() + "'.");
    }
    return administrator();
  }

  @Override
  public void login(int connection, String program) {}

  @Override
  public void request(int connection, String program, String sql, Exchange exchange) {}

  @Override
  public Session administrator() {
    return new Session() {
      @Override
      public int id() {
        return 51;
      }

      @Override
      public String database() {
        return "echo";
      }

      @Override
      public Collation collation() {
        return Collation.DEFAULT;
      }

      @Override
      public void runBatch(String sql, Sink sink) {
        answer.accept(sink);
      }

      @Override
      public ProcedureResult call(String procedure, List<Parameter> parameters, Sink sink) {
        List<Parameter> values = parameters.subList(2, parameters.size());
        select(
            sink,
            values.stream().map(Parameter::type).toList(),
            values.stream().map(Parameter::value).toArray());
        return new ProcedureResult(0, List.of());
      }

      @Override
      public void cancel() {}

      @Override
      public void reset() {}

      @Override
      public void close() {
        events.add("closed");
      }
    };
  }

  @Override
  public void close() {}
}

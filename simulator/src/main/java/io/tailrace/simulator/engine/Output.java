package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.Command;
import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.query.Results;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a request's results go: to the client, or for INSERT ... EXEC into a table. */
final class Output implements Results {
  private final Sink sink;
  private @Nullable Results diverted;
  private boolean resultOpen;

  Output(Sink sink) {
    this.sink = sink;
  }

  Sink sink() {
    return sink;
  }

  void divert(Results results, Runnable body) {
    if (diverted != null) {
      throw new SqlError(8164, "An INSERT EXEC statement cannot be nested.");
    }
    diverted = results;
    try {
      body.run();
    } finally {
      diverted = null;
    }
  }

  @Override
  public void columns(List<ResultColumn> columns) {
    if (diverted == null) {
      resultOpen = true;
      sink.columns(columns);
    } else {
      diverted.columns(columns);
    }
  }

  @Override
  public void row(@Nullable Object[] values) {
    if (diverted == null) {
      sink.row(values);
    } else {
      diverted.row(values);
    }
  }

  void done(Command command, long rowCount) {
    resultOpen = false;
    if (diverted == null) {
      sink.done(command, rowCount);
    }
  }

  void error(SqlError error, String procedure, int line) {
    resultOpen = false;
    sink.error(error, procedure, line);
  }

  /** Ends the result set, if any, of a statement whose error a CATCH block takes. */
  void endQuietly() {
    if (resultOpen) {
      done(Command.SELECT, Sink.NO_COUNT);
    }
  }
}

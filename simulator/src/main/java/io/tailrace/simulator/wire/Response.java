package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Cancelled;
import io.tailrace.simulator.endpoint.Command;
import io.tailrace.simulator.endpoint.Parameter;
import io.tailrace.simulator.endpoint.ProcedureResult;
import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Streams the answer to one request. Each DONE token is held back until the next token, because
 * only then is it known whether more follows.
 */
final class Response implements Sink {
  private record Done(int token, int status, int command, long rowCount) {}

  private static final int EXECUTE = 0xE0;
  private static final int FATAL_SEVERITY = 20;

  private final Output out;
  private final CountDownLatch cancelled;
  private final boolean nullBitmaps;
  private ValueWriter[] writers = new ValueWriter[0];
  private @Nullable Done held;
  private boolean inResult;
  private boolean fatal;
  private int procedureDepth;
  private long rowsSent;
  private long actionRow = -1;
  private Runnable rowAction = () -> {};
  private Consumer<String> statementAction = text -> {};

  Response(Output out, CountDownLatch cancelled, boolean nullBitmaps) {
    this.nullBitmaps = nullBitmaps;
    this.out = out;
    this.cancelled = cancelled;
  }

  void afterRows(long rows, Runnable action) {
    actionRow = rowsSent + rows;
    rowAction = action;
  }

  void beforeStatement(Consumer<String> action) {
    statementAction = action;
  }

  @Override
  public void statement(String text) {
    statementAction.accept(text);
    stopIfCancelled();
  }

  @Override
  public void columns(List<ResultColumn> columns) {
    closeResult();
    writers =
        columns.stream().map(column -> new ValueWriter(column.type())).toArray(ValueWriter[]::new);
    next().int8(Tokens.COLUMNS).int16(writers.length);
    for (int i = 0; i < writers.length; i++) {
      writers[i].describe(out, columns.get(i).nullable());
      out.text8(columns.get(i).name());
    }
    inResult = true;
    runActionIfDue();
  }

  @Override
  public void row(@Nullable Object[] values) {
    stopIfCancelled();
    int start = out.mark();
    try {
      boolean bitmap = startRow(values);
      for (int i = 0; i < writers.length; i++) {
        if (values[i] != null || !bitmap) {
          writers[i].write(out, values[i]);
        }
      }
    } catch (RuntimeException e) {
      // Half a row would hide the error that is about to be sent.
      out.discardFrom(start);
      throw e;
    }
    sendFullPackets();
    rowsSent++;
    runActionIfDue();
  }

  /** Marks the row's nulls in a bitmap (NBCROW) if that is shorter, and returns whether it did. */
  private boolean startRow(@Nullable Object[] values) {
    int saved = 0;
    for (int i = 0; i < writers.length; i++) {
      saved += values[i] == null ? writers[i].nullSize() : 0;
    }
    int size = (writers.length + 7) / 8;
    if (!nullBitmaps || saved <= size) {
      out.int8(Tokens.ROW);
      return false;
    }
    byte[] bitmap = new byte[size];
    for (int i = 0; i < writers.length; i++) {
      bitmap[i / 8] |= (byte) (values[i] == null ? 1 << (i % 8) : 0);
    }
    out.int8(Tokens.ROW_WITH_NULL_BITMAP).bytes(bitmap);
    return true;
  }

  /** An action that waits for the first row also runs when the request has no result at all. */
  void lastRowProduced() {
    runActionIfDue();
  }

  private void runActionIfDue() {
    if (rowsSent == actionRow) {
      actionRow = -1;
      flush();
      rowAction.run();
    }
  }

  @Override
  public void done(Command command, long rowCount) {
    if (inResult && command == Command.OTHER) {
      closeResult();
    }
    boolean counted = rowCount != NO_COUNT;
    // Inside a procedure a statement with nothing to report is not mentioned.
    if (counted || inResult || procedureDepth == 0) {
      hold(statementToken(), counted ? Tokens.COUNTED : 0, code(command), counted ? rowCount : 0);
    }
  }

  private static int code(Command command) {
    return switch (command) {
      case SELECT -> 0xC1;
      case INSERT -> 0xC3;
      case DELETE -> 0xC4;
      case UPDATE -> 0xC5;
      case DDL -> 0xC6;
      case MERGE -> 0x117;
      case OTHER -> 0;
    };
  }

  @Override
  public void info(SqlError message, String procedure, int line) {
    Tokens.info(next(), message, procedure, line);
    sendFullPackets();
  }

  @Override
  public void error(SqlError error, String procedure, int line) {
    Tokens.error(next(), error, procedure, line);
    fatal |= error.severity() >= FATAL_SEVERITY;
    hold(
        statementToken(),
        Tokens.FAILED | (fatal ? Tokens.SEVERE : 0),
        inResult ? code(Command.SELECT) : 0,
        0);
  }

  @Override
  public void procedureStarted() {
    procedureDepth++;
  }

  @Override
  public void procedureEnded(int status) {
    closeResult();
    if (--procedureDepth == 0) {
      next().int8(Tokens.RETURN_STATUS).int32(status);
      hold(Tokens.DONE_PROCEDURE, 0, EXECUTE, 0);
    }
  }

  void callStarted() {
    if (held != null) {
      held =
          new Done(
              held.token(),
              held.status() | Tokens.ANOTHER_CALL_FOLLOWS,
              held.command(),
              held.rowCount());
    }
    procedureDepth = 1;
  }

  /** Each output goes back under the name and position of the parameter that asked for it. */
  void callEnded(ProcedureResult result, List<Parameter> sent) {
    closeResult();
    next().int8(Tokens.RETURN_STATUS).int32(result.status());
    int answered = 0;
    for (int ordinal = 0; ordinal < sent.size() && answered < result.outputs().size(); ordinal++) {
      if (sent.get(ordinal).output()) {
        Parameter output = result.outputs().get(answered++);
        Tokens.returnValue(
            out,
            ordinal,
            new Parameter(sent.get(ordinal).name(), output.type(), output.value(), true, false));
      }
    }
    hold(Tokens.DONE_PROCEDURE, 0, EXECUTE, 0);
  }

  @Override
  public void databaseChanged(String database, Collation collation) {
    Tokens.database(next(), database, collation);
  }

  @Override
  public void transactionBegan() {
    Tokens.transactionBegan(next());
  }

  @Override
  public void transactionEnded(boolean committed) {
    Tokens.transactionEnded(next(), committed);
  }

  void connectionReset() {
    Tokens.connectionReset(next());
  }

  @Override
  public void flush() {
    try {
      next().flush();
    } catch (IOException e) {
      clientHasGone();
    }
  }

  @Override
  public boolean cancelled() {
    return cancelled.getCount() == 0;
  }

  /** Marks a request that did not run to its end. */
  void abandon() {
    hold(Tokens.DONE, Tokens.FAILED, 0, 0);
  }

  void end() throws IOException {
    closeResult();
    Done last = held != null ? held : new Done(Tokens.DONE, 0, 0, 0);
    Tokens.done(
        out,
        last.token() == Tokens.DONE_PROCEDURE ? last.token() : Tokens.DONE,
        last.status(),
        last.command(),
        last.rowCount());
    out.endMessage();
  }

  /** Whether an error was severe enough to end the connection. */
  boolean isFatal() {
    return fatal;
  }

  /** Ends a result set that a caught error has cut short. */
  private void closeResult() {
    if (inResult) {
      hold(statementToken(), 0, code(Command.SELECT), 0);
    }
  }

  private int statementToken() {
    return procedureDepth > 0 ? Tokens.DONE_IN_PROCEDURE : Tokens.DONE;
  }

  private void hold(int token, int status, int command, long rowCount) {
    next();
    held = new Done(token, status, command, rowCount);
    inResult = false;
    sendFullPackets();
  }

  /** The output, ready for another token. */
  private Output next() {
    if (held != null) {
      Tokens.done(out, held.token(), held.status() | Tokens.MORE, held.command(), held.rowCount());
      held = null;
    }
    return out;
  }

  private void sendFullPackets() {
    try {
      out.sendFullPackets();
    } catch (IOException e) {
      clientHasGone();
    }
  }

  /** The engine stops at its next check, where it is ready to. */
  private void clientHasGone() {
    out.discardFrom(0);
    fatal = true;
    cancelled.countDown();
  }

  private void stopIfCancelled() {
    if (cancelled()) {
      throw new Cancelled();
    }
  }
}

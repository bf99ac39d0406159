package io.tailrace.simulator;

import io.tailrace.simulator.value.SqlError;

/** The first SQL error of a script. The statements before it have run, and none after it. */
public final class ScriptException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int line;
  private final int number;

  ScriptException(int line, SqlError error) {
    super("line " + line + ": error " + error.number() + ": " + error.text(), error);
    this.line = line;
    this.number = error.number();
  }

  /** The line in the whole script, from 1. */
  public int line() {
    return line;
  }

  /** SQL Server's error number. */
  public int number() {
    return number;
  }
}

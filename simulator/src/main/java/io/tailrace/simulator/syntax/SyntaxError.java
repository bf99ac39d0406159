package io.tailrace.simulator.syntax;

import io.tailrace.simulator.value.SqlError;

/** An error that stops a batch before any of it runs, with the line where it was found. */
public final class SyntaxError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final SqlError error;
  private final int line;

  SyntaxError(SqlError error, int line) {
    super(error.text(), null, false, false);
    this.error = error;
    this.line = line;
  }

  SyntaxError(int number, String text, int line) {
    this(new SqlError(number, 15, 1, text), line);
  }

  public SqlError error() {
    return error;
  }

  public int line() {
    return line;
  }
}

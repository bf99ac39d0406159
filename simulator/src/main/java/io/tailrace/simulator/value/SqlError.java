package io.tailrace.simulator.value;

/** An error as SQL Server raises it, with the real number, severity, state and text. */
public final class SqlError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The number of a user-defined error, which no fault of SQL Server's own can be taken for. */
  private static final int NOT_IMPLEMENTED = 50000;

  private final int number;
  private final int severity;
  private final int state;

  public SqlError(int number, String text) {
    this(number, 16, 1, text);
  }

  public SqlError(int number, int severity, int state, String text) {
    super(text, null, false, false);
    this.number = number;
    this.severity = severity;
    this.state = state;
  }

  /** Refuses, by name, something that SQL Server has and the simulator does not. */
  public static SqlError notImplemented(String what) {
    return new SqlError(NOT_IMPLEMENTED, "The simulator does not implement " + what + ".");
  }

  public int number() {
    return number;
  }

  public int severity() {
    return severity;
  }

  public int state() {
    return state;
  }

  public String text() {
    return String.valueOf(getMessage());
  }
}

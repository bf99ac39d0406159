package io.tailrace.simulator.engine;

import io.tailrace.simulator.value.SqlError;

/** Leaves statements after an error, as far as that error reaches. */
abstract sealed class Unwind extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private Unwind() {
    super(null, null, false, false);
  }

  /** To the end of the request. The error has been sent. */
  static final class Batch extends Unwind {
    private static final long serialVersionUID = 1L;
  }

  /** To the end of the running batch or dynamic SQL. The error has been sent. */
  static final class Scope extends Unwind {
    private static final long serialVersionUID = 1L;
  }

  /** To the nearest CATCH block whose frame is at most this deep. */
  static final class Caught extends Unwind {
    private static final long serialVersionUID = 1L;

    final SqlError error;
    final String procedure;
    final int line;
    final int depth;

    Caught(SqlError error, String procedure, int line, int depth) {
      this.error = error;
      this.procedure = procedure;
      this.line = line;
      this.depth = depth;
    }
  }
}

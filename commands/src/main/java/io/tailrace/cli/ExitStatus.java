package io.tailrace.cli;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.TailraceException;
import io.tailrace.pipeline.update.UpdateReport;

/** What outside schedulers see of a command. */
final class ExitStatus {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int WRONG_USAGE = 2;
  static final int CAPTURE_STALLED = 3;
  static final int UPDATE_RUNNING = 4;
  static final int NOT_CAUGHT_UP = 5;

  /** To this the process adds the number of the signal, as shells do. */
  static final int INTERRUPTED = 128;

  private ExitStatus() {}

  static int of(TailraceException error) {
    return switch (error.code()) {
      case INVALID_USAGE, INVALID_PIPELINE -> WRONG_USAGE;
      case UPDATE_RUNNING -> UPDATE_RUNNING;
      default -> FAILED;
    };
  }

  static int of(UpdateReport report, boolean requireCaughtUp) {
    if (report.state() == UpdateReport.State.CANCELED) {
      return INTERRUPTED;
    }
    if (report.state() == UpdateReport.State.FAILED) {
      return report.error().map(ExitStatus::of).orElse(FAILED);
    }
    if (report.reason() == StopReason.CAPTURE_STALLED) {
      return CAPTURE_STALLED;
    }
    return requireCaughtUp && !report.caughtUp() ? NOT_CAUGHT_UP : DONE;
  }
}

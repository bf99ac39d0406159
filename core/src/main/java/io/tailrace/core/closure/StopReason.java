package io.tailrace.core.closure;

import java.util.Locale;

/** Why an update ended. */
public enum StopReason {
  LAG_CONVERGED,
  MAX_RUNTIME_CAP_HIT,
  SCHEMA_CHANGE,
  CAPTURE_STALLED,
  /** A fault ended the whole update before the policy could. */
  FAILED,
  CANCELED;

  /** The spelling that users see, such as {@code lag-converged}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

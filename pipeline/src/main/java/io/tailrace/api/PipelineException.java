package io.tailrace.api;

import io.tailrace.core.error.TailraceException;

/** A failure with a stable code. Its message names the cause and the next step, and no secret. */
public final class PipelineException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String code;

  PipelineException(TailraceException failure) {
    super(failure.getMessage(), failure.getCause());
    this.code = failure.code().name();
  }

  /** Such as {@code INVALID_PIPELINE} or {@code CHANGES_PURGED}. A code is never renamed. */
  public String code() {
    return code;
  }
}

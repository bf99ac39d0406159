package io.tailrace.pipeline.file;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;

/** A line of the pipeline file; line 0 is the file as a whole. */
record Place(String file, int line) {
  Place atLine(int other) {
    return new Place(file, other);
  }

  /** It has no cause, because the parser's own exceptions quote the line, password and all. */
  TailraceException error(String problem, String nextStep) {
    String where = line == 0 ? file : file + ", line " + line;
    return new TailraceException(ErrorCode.INVALID_PIPELINE, where + ": " + problem, nextStep);
  }
}

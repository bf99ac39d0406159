package io.tailrace.core.log;

import java.io.Serializable;

/** The commits after one LSN, up to and including another. */
public record LsnRange(Lsn after, Lsn through) implements Serializable {
  public LsnRange {
    if (!through.isAfter(after)) {
      throw new IllegalArgumentException("No LSN is after " + after + " and up to " + through);
    }
  }

  /** Whether cleanup, which keeps the rows at its low watermark, has spared all after an LSN. */
  public static boolean retained(Lsn after, Lsn lowWatermark) {
    return !lowWatermark.isAfter(after.next());
  }
}

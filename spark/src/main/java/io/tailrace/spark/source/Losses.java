package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.model.TableName;
import io.tailrace.sqlserver.cdc.LogView;
import io.tailrace.sqlserver.cdc.TableInstances;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the changes that a stream can no longer read, and fails or logs as {@code failOnDataLoss}
 * says.
 */
record Losses(TableName table, boolean fail) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(Losses.class);

  /** All time zones differ by a multiple of it, so an offset's time can be checked in any. */
  private static final long ZONE_STEP_MILLIS = Duration.ofMinutes(15).toMillis();

  /** Drivers round the server's steps of 1/300 s differently. */
  private static final long ROUNDING_MILLIS = 2;

  /** The part of a piece that cleanup has spared, if any. */
  Optional<LsnRange> retained(TableInstances.Piece piece, LogView view) {
    LsnRange range = piece.range();
    Optional<Lsn> low = view.of(piece.instance()).lowWatermark();
    if (low.isEmpty()) {
      // Capture has not reached the instance, so it begins after the head.
      throw new TailraceException(
          ErrorCode.SOURCE_FAILED,
          "The capture instance %s shows no first LSN: it is new, or the login lacks SELECT on %s."
              .formatted(piece.instance().name(), table),
          "Check the grant and the capture job, then restart the query.");
    }
    if (LsnRange.retained(range.after(), low.get())) {
      return Optional.of(range);
    }
    report(
        ErrorCode.CHANGES_PURGED,
        ("%s needs the changes after LSN %s, but the capture instance %s has only those from %s on."
                + " CDC cleanup has removed the rest, or an older instance was disabled before they were read.")
            .formatted(table, range.after(), piece.instance().name(), low.get()),
        true);
    Lsn after = low.get().previous();
    return range.through().isAfter(after)
        ? Optional.of(new LsnRange(after, range.through()))
        : Optional.empty();
  }

  /**
   * Whether the offset's commit is not in the server's log, as after a restore, which reuses LSNs.
   */
  static boolean isForeign(LsnOffset start, LogView view) {
    return start
        .time()
        .filter(time -> view.isAnotherLog(serverTime -> isInSomeZone(time, serverTime)))
        .isPresent();
  }

  private static boolean isInSomeZone(Instant time, LocalDateTime serverTime) {
    long apart = Duration.between(time, serverTime.toInstant(ZoneOffset.UTC)).toMillis();
    return Math.floorMod(apart + ROUNDING_MILLIS, ZONE_STEP_MILLIS) <= 2 * ROUNDING_MILLIS;
  }

  String foreign(LsnOffset start) {
    return "The log of %s has no commit %s: the database was restored, or the checkpoint is another database's."
        .formatted(table, start.json());
  }

  /**
   * Fails or logs.
   *
   * @param certain false where cleanup came after planning, and the read may still have been whole
   */
  void report(ErrorCode code, String what, boolean certain) {
    if (fail) {
      throw Failures.dataLoss(code, what);
    }
    LOG.warn(
        "data_skipped (certain={}): {} The query goes on, since failOnDataLoss is false.",
        certain,
        what);
  }
}

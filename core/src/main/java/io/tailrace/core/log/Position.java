package io.tailrace.core.log;

import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * A place in the log between two transactions, and when the log got there.
 *
 * @param serverTime the commit time exactly as the server recorded it, on its local clock. A
 *     restored database can reuse the LSN but not with this time. Null where the LSN is no commit's
 *     own, as just before a new capture instance.
 * @param completeThrough no commit after the position has an earlier time than this
 */
public record Position(
    Lsn lsn, Instant time, @Nullable LocalDateTime serverTime, Instant completeThrough)
    implements Serializable {

  public Position(Lsn lsn, Instant time, @Nullable LocalDateTime serverTime) {
    this(lsn, time, serverTime, time);
  }

  public boolean isAfter(Position other) {
    return lsn.isAfter(other.lsn);
  }

  /** The LSN alone does not tell, because a restored database uses it again. */
  public boolean isSameAs(Position other) {
    return lsn.equals(other.lsn)
        && (serverTime == null || other.serverTime == null || serverTime.equals(other.serverTime));
  }

  /** Whether it is further, or the same place as it was still found at a later time. */
  public boolean isLaterThan(Position other) {
    return isAfter(other) || (isSameAs(other) && completeThrough.isAfter(other.completeThrough));
  }

  public Position earlier(Position other) {
    return isAfter(other) ? other : this;
  }
}

package io.tailrace.core.apply;

import io.tailrace.core.log.Position;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.Values;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The stretch of the log whose changes a snapshot may hold already, because capture lags.
 *
 * @param start the snapshot's LSN and its time
 * @param lastRead when the snapshot last read, by the server's clock; the overlap ends with the
 *     first commit after it
 * @param heldThrough for a table with no key, the time up to which the snapshot holds every commit.
 *     It holds none after the last read; of one in between, nobody can tell.
 */
public record Overlap(Position start, Instant lastRead, @Nullable Instant heldThrough)
    implements Serializable {

  /** For rows that are ahead of a position, with no changes to tell by time. */
  public static Overlap untilAfter(Position position) {
    return new Overlap(position, Instant.EPOCH, null);
  }

  public boolean endedBy(Position position) {
    return position.isAfter(start) && position.completeThrough().isAfter(lastRead);
  }

  public boolean covers(long commitMicros) {
    return commitMicros <= Values.micros(lastRead);
  }

  /**
   * Whether a change to a table with no key is in the snapshot. It throws where that is unknown.
   */
  boolean holds(Row change, TableName table) {
    if (heldThrough == null
        || !covers(change.commitMicros())
        || !change.lsn(Changes.COMMIT_LSN).isAfter(start.lsn())) {
      return false;
    }
    if (change.commitMicros() > Values.micros(heldThrough)) {
      throw ApplyErrors.changedDuringScan(table);
    }
    return true;
  }
}

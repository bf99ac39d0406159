package io.tailrace.spark.source;

import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.LogTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a batch's end stands in the log. It is measured from the end, not from the last row, or a
 * quiet table would look behind. A part is null where a commit time is unknown.
 *
 * @param captureLag from the newest captured commit to the server's now
 * @param ingestionLag from the end to that commit
 * @param headroom from the oldest commit that cleanup has spared to the end
 */
record StreamPosition(
    @Nullable Duration captureLag, @Nullable Duration ingestionLag, @Nullable Duration headroom) {
  static StreamPosition of(Position batchEnd, LogTimes log) {
    Optional<Instant> end =
        Optional.of(batchEnd.time()).filter(time -> !time.equals(Instant.EPOCH));
    return new StreamPosition(
        between(log.head(), Optional.of(log.now())),
        between(end, log.head()),
        between(log.oldestKept(), end));
  }

  private static @Nullable Duration between(Optional<Instant> from, Optional<Instant> to) {
    return from.isPresent() && to.isPresent() ? Duration.between(from.get(), to.get()) : null;
  }
}

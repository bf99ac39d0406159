package io.tailrace.pipeline.update;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceErrors;
import java.util.Optional;

/** Proves, from a poll, that the source's log still continues from where a table stands. */
final class Continuity {
  private Continuity() {}

  /**
   * Throws if changes are lost or the log is another one.
   *
   * @return what the table must wait for before that can be told, if anything
   */
  static Optional<String> verify(
      TableName table,
      TableState state,
      CaptureInstance instance,
      Optional<Position> head,
      Poll.Table polled,
      ServerInfo server) {
    Position position = state.position();
    boolean isCommit = position.serverTime() != null;
    if (isCommit && head.map(position::isAfter).orElse(true)) {
      if (server.readOnly()) {
        return Optional.of("this replica to reach LSN " + position.lsn());
      }
      throw SourceErrors.restored(table, "its log ends before LSN " + position.lsn());
    }

    // Just after an enable, only the help procedure knows where an instance starts.
    Optional<Lsn> lowWatermark =
        polled.lowWatermark().or(() -> Optional.ofNullable(instance.startLsn()));
    boolean stillListed = lowWatermark.filter(low -> !position.lsn().isBefore(low)).isPresent();
    boolean sameCommit =
        isCommit && polled.positionTime().equals(Optional.ofNullable(position.serverTime()));
    if (isCommit && !sameCommit && (stillListed || polled.positionTime().isPresent())) {
      throw SourceErrors.restored(
          table, "LSN %s is no longer the same commit".formatted(position.lsn()));
    }
    // A log that holds the position is the same up to there, but a settling table is ahead of it.
    if (state.database() != null
        && server.identity().filter(now -> !now.equals(state.database())).isPresent()
        && (!sameCommit || state.isSettlingAt(position))) {
      throw SourceErrors.restored(table, "it has another recovery fork");
    }

    if (lowWatermark.isPresent() && !LsnRange.retained(position.lsn(), lowWatermark.get())) {
      throw SourceErrors.purged(table, position.lsn(), lowWatermark.get());
    }
    boolean unproven =
        polled.backlog().rowCount() > 0
            ? polled.lowWatermark().isEmpty()
            : lowWatermark.isEmpty() && head.filter(last -> last.isAfter(position)).isPresent();
    return unproven
        ? Optional.of("the low watermark of capture instance " + instance.name())
        : Optional.empty();
  }
}

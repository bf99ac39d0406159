package io.tailrace.core.log;

import java.util.Collection;
import java.util.Optional;

/**
 * What waits for one table.
 *
 * @param rowCount the pending change rows, counted no further than one past the batch limit
 * @param oldest the commit of the first of them
 * @param limit the furthest that one batch may take the table, if that is short of the head
 */
public record Backlog(
    Position position, long rowCount, Optional<Position> oldest, Optional<Position> limit) {

  /** Whatever lies between two positions, which may be of any size. */
  public static Backlog uncounted(Position position, Position through) {
    return new Backlog(position, Long.MAX_VALUE, Optional.of(through), Optional.of(through));
  }

  /** The same backlog for a batch that must also stop at a commit, such as that of a DDL. */
  public Backlog endingAt(Position boundary) {
    return new Backlog(
        position, rowCount, oldest, Optional.of(limit.map(boundary::earlier).orElse(boundary)));
  }

  /** Where the table's part of a batch ends; empty if the table is there already, or past it. */
  public Optional<Position> through(Position cut) {
    return Optional.of(limit.map(cut::earlier).orElse(cut)).filter(end -> end.isAfter(position));
  }

  public boolean hasChangesThrough(Position end) {
    return oldest.isPresent() && !oldest.get().isAfter(end);
  }

  /**
   * The commit at which a batch ends for all tables. One that is behind the last cut has no say,
   * since cuts never move back: it catches up at its own limit and then rejoins.
   */
  public static Position cut(Position head, Optional<Lsn> lastCut, Collection<Backlog> backlogs) {
    Position cut = head;
    for (Backlog backlog : backlogs) {
      if (backlog.limit.isPresent()
          && lastCut.map(last -> !backlog.position.lsn().isBefore(last)).orElse(true)) {
        cut = cut.earlier(backlog.limit.get());
      }
    }
    return cut;
  }
}

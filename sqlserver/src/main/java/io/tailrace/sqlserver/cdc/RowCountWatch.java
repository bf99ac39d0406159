package io.tailrace.sqlserver.cdc;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RowCount;
import io.tailrace.core.model.TableName;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.sqlserver.CommitLog;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Notices rows that came or went without CDC, as by a partition switch. That is DDL, so after any
 * DDL on a table its number of rows is compared with what its changes add up to.
 */
final class RowCountWatch {

  enum Verdict {
    AGREES,
    /** The table must first take in a large backlog. */
    POSTPONED,
    /** The numbers differ, perhaps by changes that capture has yet to reach. */
    IN_DOUBT
  }

  /**
   * What the catalog showed, and what the changes up to an LSN allow for that moment.
   *
   * @param rowsNow at the latest look. The catalog counts uncommitted rows, which a rollback takes
   *     back.
   */
  private record Doubt(CommitLog.Turnover seen, RowCount expected, Lsn through, long rowsNow) {}

  private Optional<LocalDateTime> ddl = Optional.empty();
  private Optional<Doubt> doubt = Optional.empty();
  private boolean agreed;

  /** It throws once capture has passed a count that the changes do not explain. */
  Verdict look(
      TableName name,
      Bookmark stored,
      TableDescription table,
      Backlog backlog,
      Position head,
      BiFunction<Lsn, Lsn, CommitLog.Turnover> turnover) {
    RowCount rows = stored.rows();
    LocalDateTime counted = stored.origin().tableModified();
    if (rows == null || counted == null || counted.equals(table.modified())) {
      return Verdict.AGREES;
    }
    if (!ddl.equals(Optional.of(table.modified()))) {
      ddl = Optional.of(table.modified());
      doubt = Optional.empty();
      agreed = backlog.rowCount() == 0 && rows.allows(table.estimatedRows());
    }
    if (agreed) {
      return Verdict.AGREES;
    }
    if (doubt.isEmpty() && backlog.limit().isPresent()) {
      return Verdict.POSTPONED;
    }
    Doubt now =
        doubt
            .map(old -> widened(old, head.lsn(), turnover))
            .orElseGet(() -> first(stored, rows, head.lsn(), turnover));
    agreed = now.expected().allows(now.seen().rows()) || now.expected().allows(now.rowsNow());
    if (!agreed && head.completeThrough().isAfter(now.seen().at())) {
      doubt = Optional.empty();
      throw CdcErrors.rowsUncaptured(name, now.seen().rows(), now.expected());
    }
    doubt = Optional.of(now);
    return agreed ? Verdict.AGREES : Verdict.IN_DOUBT;
  }

  private static Doubt first(
      Bookmark stored, RowCount rows, Lsn head, BiFunction<Lsn, Lsn, CommitLog.Turnover> turnover) {
    Lsn position = stored.position().lsn();
    Lsn through = head.isAfter(position) ? head : position;
    CommitLog.Turnover seen = turnover.apply(position, through);
    return new Doubt(
        seen,
        stored.isSettling()
            ? rows.afterSome(seen.inserts(), seen.deletes())
            : rows.after(seen.inserts(), seen.deletes()),
        through,
        seen.rows());
  }

  private static Doubt widened(
      Doubt old, Lsn head, BiFunction<Lsn, Lsn, CommitLog.Turnover> turnover) {
    if (!head.isAfter(old.through())) {
      return old;
    }
    CommitLog.Turnover more = turnover.apply(old.through(), head);
    return new Doubt(
        old.seen(), old.expected().afterSome(more.inserts(), more.deletes()), head, more.rows());
  }
}

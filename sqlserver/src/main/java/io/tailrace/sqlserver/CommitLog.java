package io.tailrace.sqlserver;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Questions about the order and the times of commits, which {@code cdc.lsn_time_mapping} has. */
public final class CommitLog {

  /** Capture adds an idle entry only after so long without any entry. */
  private static final Duration IDLE_INTERVAL = Duration.ofMinutes(5);

  /** Two commits in a row, of which the second has the earlier time. */
  public record StepBack(Lsn after, Instant to) {}

  /**
   * A table's inserts and deletes in some range, and the rows that its catalog showed afterwards.
   */
  public record Turnover(long inserts, long deletes, long rows, Instant at) {}

  private record Entry(Position position, boolean idle) {}

  private final Queries queries;

  CommitLog(Queries queries) {
    this.queries = queries;
  }

  /** Selects the last two entries up to an LSN, for {@link #last}. */
  static String lastEntries(String lsn) {
    return """
        SELECT TOP (2) start_lsn, tran_end_time, CASE WHEN tran_id = 0x00 THEN 1 ELSE 0 END
        FROM cdc.lsn_time_mapping WHERE start_lsn <= %s ORDER BY start_lsn DESC;"""
        .formatted(lsn);
  }

  /**
   * An idle entry gets its LSN first and its time later, so a commit can have a higher LSN and an
   * earlier time. It vouches only for the time of the entry before it.
   */
  static Optional<Position> last(Results results, CommitTimes times) throws SQLException {
    List<Entry> entries =
        results.list(
            row ->
                new Entry(
                    times.commit(Lsn.of(row.getBytes(1)), row.getObject(2, LocalDateTime.class)),
                    row.getInt(3) == 1));
    if (entries.isEmpty() || !entries.get(0).idle()) {
      return entries.stream().findFirst().map(Entry::position);
    }
    Position idle = entries.get(0).position();
    Instant complete =
        entries.size() > 1 ? entries.get(1).position().time() : idle.time().minus(IDLE_INTERVAL);
    return Optional.of(new Position(idle.lsn(), idle.time(), idle.serverTime(), complete));
  }

  /** Any LSN as a place in the log, with the time of the last commit up to it. */
  public Optional<Position> commitAt(Lsn lsn) {
    SqlBatch batch = new SqlBatch();
    batch.add(lastEntries(batch.value(lsn)));
    return queries
        .read("cdc.lsn_time_mapping", batch, results -> last(results, queries.commitTimes()))
        .map(
            last ->
                last.lsn().equals(lsn)
                    ? last
                    : new Position(lsn, last.time(), null, last.completeThrough()));
  }

  /** Where the commits from one LSN through another show that the clock was set back. */
  public List<StepBack> stepsBack(Lsn from, Lsn through, Duration tolerance) {
    SqlBatch batch = new SqlBatch();
    batch.add(
        """
        SELECT lsn_before, time_before, start_lsn, tran_end_time FROM (
          SELECT start_lsn, tran_end_time, LAG(start_lsn) OVER (ORDER BY start_lsn) AS lsn_before,
            LAG(tran_end_time) OVER (ORDER BY start_lsn) AS time_before
          FROM cdc.lsn_time_mapping WHERE start_lsn >= %s AND start_lsn <= %s AND tran_id <> 0x00
        ) AS commits WHERE tran_end_time < DATEADD(millisecond, -%s, time_before);"""
            .formatted(batch.value(from), batch.value(through), tolerance.toMillis()));
    return queries.read(
        "cdc.lsn_time_mapping",
        batch,
        results -> {
          List<StepBack> steps = new ArrayList<>();
          for (ResultSet row = results.next(); row.next(); ) {
            Position before = commit(row, 1);
            Position after = commit(row, 3);
            // The end of daylight saving is no step in UTC.
            if (after.time().isBefore(before.time())) {
              steps.add(new StepBack(before.lsn(), after.time()));
            }
          }
          return steps;
        });
  }

  public Turnover turnover(CaptureInstance instance, Lsn after, Lsn through) {
    String changes = SqlBatch.changeTable(instance.name());
    SqlBatch batch = new SqlBatch();
    batch.add(
        """
        SELECT COUNT_BIG(*), ISNULL(SUM(CAST([__$operation] AS bigint) - 1), 0) FROM %s
        WHERE [__$start_lsn] > %s AND [__$start_lsn] <= %s AND [__$operation] IN (1, 2);
        SELECT ISNULL(SUM([rows]), 0) FROM sys.partitions WHERE object_id = %s AND index_id IN (0, 1);
        SELECT SYSDATETIMEOFFSET();"""
            .formatted(
                changes, batch.value(after), batch.value(through), instance.sourceObjectId()));
    return queries.read(
        changes,
        batch,
        results -> {
          ResultSet row = results.row();
          long both = row.getLong(1);
          long inserts = row.getLong(2);
          return new Turnover(
              inserts,
              both - inserts,
              results.row().getLong(1),
              results.row().getObject(1, OffsetDateTime.class).toInstant());
        });
  }

  private Position commit(ResultSet row, int column) throws SQLException {
    return queries
        .commitTimes()
        .commit(Lsn.of(row.getBytes(column)), row.getObject(column + 1, LocalDateTime.class));
  }
}

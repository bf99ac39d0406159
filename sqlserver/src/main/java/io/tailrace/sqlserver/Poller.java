package io.tailrace.sqlserver;

import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.spi.PerKey;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Ddl;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds out, in one round trip for all tables, what waits to be read. */
public final class Poller {
  private record Seen(
      OffsetDateTime now,
      Optional<Position> head,
      boolean detailed,
      Map<Poll.Target, Poll.Table> tables,
      List<CaptureInstance> instances) {}

  private final Queries queries;

  Poller(Queries queries) {
    this.queries = queries;
  }

  /**
   * Polls.
   *
   * @param quietAt a head up to which the caller has dealt with everything. While the head stays
   *     there, the server looks at no table.
   */
  public Poll poll(List<Poll.Target> targets, long maxRows, Optional<Position> quietAt) {
    try {
      Seen seen = query(targets, maxRows, quietAt, Optional.empty());
      Poll.Details details =
          new Poll.Details(new PerKey<>(seen.tables(), Map.of()), seen.instances());
      return new Poll(
          seen.now(), seen.head(), seen.detailed() ? Optional.of(details) : Optional.empty());
    } catch (TailraceException | SchemaDrift failure) {
      if (targets.isEmpty() || TailraceException.concernsAllTables(failure)) {
        throw failure;
      }
      // All parts count up to the same head, or one would miss changes that the cut includes.
      Seen first = query(List.of(), maxRows, Optional.empty(), Optional.empty());
      Optional<Lsn> head = Optional.of(first.head().map(Position::lsn).orElse(Lsn.ZERO));
      PerKey<Poll.Target, Poll.Table> tables =
          Queries.isolating(targets, part -> query(part, maxRows, Optional.empty(), head).tables());
      // Only a list from after the counts shows that no instance passed its name on before them.
      Seen last = query(List.of(), maxRows, Optional.empty(), head);
      return new Poll(
          first.now(), first.head(), Optional.of(new Poll.Details(tables, last.instances())));
    }
  }

  private Seen query(
      List<Poll.Target> targets,
      long maxRows,
      Optional<Position> quietAt,
      Optional<Lsn> fixedHead) {
    SqlBatch batch = new SqlBatch();
    batch.add("DECLARE @head binary(10) = sys.fn_cdc_get_max_lsn();");
    batch.add("SELECT SYSDATETIMEOFFSET();").add(CommitLog.lastEntries("@head"));
    fixedHead.ifPresent(head -> batch.add("SET @head = %s;".formatted(batch.value(head))));
    batch.add(
        "DECLARE @rows bigint, @first binary(10), @last binary(10), @firstTime datetime, @lastTime"
            + " datetime, @positionTime datetime;");
    quietAt.ifPresent(
        quiet -> batch.add("IF @head IS NULL OR @head <> " + batch.value(quiet.lsn())));
    batch.add("BEGIN");
    // One row past the limit shows whether the limit falls between two commits.
    targets.forEach(target -> addTable(batch, target, batch.value(maxRows + 1)));
    batch.add(SourceMetadata.LIST_INSTANCES).add("END");

    String object =
        targets.size() == 1 ? SqlBatch.changeTable(targets.get(0).instance()) : Queries.CATALOG;
    return queries.read(
        object,
        batch,
        results -> {
          OffsetDateTime now = results.row().getObject(1, OffsetDateTime.class);
          Optional<Position> head = CommitLog.last(results, queries.commitTimes());
          if (fixedHead.isPresent()) {
            ChangeReader.requireHead(head.map(Position::lsn), fixedHead.get());
          }
          if (quietAt.isPresent() && quietAt.map(Position::lsn).equals(head.map(Position::lsn))) {
            return new Seen(now, head, false, Map.of(), List.of());
          }
          Map<Poll.Target, Poll.Table> tables = new HashMap<>();
          for (Poll.Target target : targets) {
            tables.put(target, table(target, results));
          }
          return new Seen(now, head, true, tables, SourceMetadata.instances(results, queries));
        });
  }

  /**
   * Leaves in {@code @last} the end of the last whole commit within the limit, if that is reached.
   */
  private static void addTable(SqlBatch batch, Poll.Target target, String limit) {
    batch.add(
        """
        SELECT @rows = COUNT_BIG(*), @first = MIN(lsn), @last = MAX(lsn) FROM (
          SELECT TOP (%1$s) [__$start_lsn] AS lsn FROM %2$s
          WHERE [__$start_lsn] > %3$s AND [__$start_lsn] <= @head ORDER BY [__$start_lsn]) AS pending;
        IF @rows < %1$s SET @last = NULL;
        IF @last > @first SELECT @last = MAX([__$start_lsn]) FROM %2$s WHERE [__$start_lsn] < @last;
        SELECT @firstTime = sys.fn_cdc_map_lsn_to_time(@first), @lastTime = sys.fn_cdc_map_lsn_to_time(@last),
          @positionTime = sys.fn_cdc_map_lsn_to_time(%3$s);
        EXEC sys.sp_cdc_get_ddl_history @capture_instance = %4$s;
        SELECT @rows, @first, @firstTime, @last, @lastTime, @positionTime, sys.fn_cdc_get_min_lsn(%4$s);"""
            .formatted(
                limit,
                SqlBatch.changeTable(target.instance()),
                batch.value(target.position().lsn()),
                SqlBatch.text(target.instance())));
  }

  private Poll.Table table(Poll.Target target, Results results) throws SQLException {
    List<Ddl> ddl =
        results.list(
            row ->
                new Ddl(
                    Lsn.of(row.getBytes("ddl_lsn")),
                    row.getString("ddl_command"),
                    row.getBoolean("required_column_update")));
    ddl.sort(Comparator.comparing(Ddl::lsn));
    ResultSet row = results.row();
    Position position = target.position();
    long rowCount = row.getLong(1);
    Backlog backlog =
        new Backlog(position, rowCount, change(row, 2, position), change(row, 4, position));
    return new Poll.Table(
        backlog,
        Optional.ofNullable(row.getObject(6, LocalDateTime.class)),
        Lsn.ifKnown(row.getBytes(7)),
        ddl);
  }

  /** A change row's commit. One that has lost its time must still count as pending. */
  private Optional<Position> change(ResultSet row, int column, Position position)
      throws SQLException {
    Optional<Lsn> lsn = Lsn.ifKnown(row.getBytes(column));
    return commit(row, column)
        .or(() -> lsn.map(known -> new Position(known, position.time(), null)));
  }

  private Optional<Position> commit(ResultSet row, int column) throws SQLException {
    Optional<Lsn> lsn = Lsn.ifKnown(row.getBytes(column));
    LocalDateTime time = row.getObject(column + 1, LocalDateTime.class);
    return time == null
        ? Optional.empty()
        : lsn.map(known -> queries.commitTimes().commit(known, time));
  }
}

package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.storage.Lsn;
import io.tailrace.simulator.value.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last scans of one database and their errors, for the two management views. */
final class ScanHistory {
  static final Shape SESSIONS =
      new Shape(
          """
          session_id int, start_time datetime, end_time datetime, duration int,
          scan_phase nvarchar(200), error_count int, start_lsn nvarchar(23), current_lsn nvarchar(23),
          end_lsn nvarchar(23), tran_count bigint, last_commit_lsn nvarchar(23),
          last_commit_time datetime, log_record_count bigint, schema_change_count int,
          command_count bigint, first_begin_cdc_lsn nvarchar(23), last_commit_cdc_lsn nvarchar(23),
          last_commit_cdc_time datetime, latency int, empty_scan_count int, failed_sessions_count int""");
  static final Shape ERRORS =
      new Shape(
          """
          session_id int, phase_number int, entry_time datetime, error_number int,
          error_severity int, error_state int, error_message nvarchar(1024), start_lsn nvarchar(23),
          begin_lsn nvarchar(23), sequence_value nvarchar(23)""");

  private static final int KEPT_SCANS = 32;
  private static final String NO_LSN = Lsns.text(Lsns.zero());

  /** One scan, a run of empty ones, or with id 0 the sum of all. */
  private final class Tally {
    final int id;
    final Instant start = server.now();
    Instant end = start;
    long transactionCount;
    long changeCount;
    int ddlCount;
    int emptyCount;
    int failureCount;
    int latencySeconds;
    ScanCycle.@Nullable Outcome last;
    @Nullable SqlError error;

    Tally(int id) {
      this.id = id;
    }

    @Nullable Object[] row() {
      String first = last == null ? NO_LSN : Lsns.text(Lsn.bytes(last.firstLsn()));
      String commit = last == null ? NO_LSN : Lsns.text(Lsn.bytes(last.lastLsn()));
      LocalDateTime commitTime = last == null ? null : server.localTime(last.lastCommit());
      return Shape.row(
          id,
          server.localTime(start),
          server.localTime(end),
          (int) Duration.between(start, end).toSeconds(),
          id == 0 ? "Aggregate" : "Done",
          failureCount,
          first,
          NO_LSN,
          commit,
          transactionCount,
          commit,
          commitTime,
          changeCount + 2 * transactionCount,
          ddlCount,
          changeCount,
          first,
          commit,
          commitTime,
          latencySeconds,
          emptyCount,
          failureCount);
    }
  }

  private final Server server;
  private final Tally total;
  private final Deque<Tally> scans = new ArrayDeque<>();

  ScanHistory(Server server) {
    this.server = server;
    total = new Tally(0);
  }

  synchronized void captured(ScanCycle.Outcome outcome) {
    for (Tally tally : tallies(true)) {
      tally.transactionCount += outcome.transactionCount();
      tally.changeCount += outcome.changeCount();
      tally.ddlCount += outcome.ddlCount();
      tally.latencySeconds = (int) Duration.between(outcome.lastCommit(), tally.end).toSeconds();
      tally.last = outcome;
    }
  }

  synchronized void foundNothing() {
    for (Tally tally : tallies(scans.isEmpty() || scans.getLast().emptyCount == 0)) {
      tally.emptyCount++;
    }
  }

  synchronized void failed(SqlError error) {
    for (Tally tally : tallies(true)) {
      tally.failureCount++;
      tally.error = error;
    }
  }

  synchronized List<@Nullable Object[]> sessions() {
    return Stream.concat(Stream.of(total), scans.stream()).map(Tally::row).toList();
  }

  synchronized List<@Nullable Object[]> errors() {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Tally scan : scans) {
      SqlError error = scan.error;
      if (error != null) {
        String text = error.text().substring(0, Math.min(error.text().length(), 1024));
        rows.add(
            Shape.row(
                scan.id,
                7,
                server.localTime(scan.end),
                error.number(),
                error.severity(),
                error.state(),
                text,
                NO_LSN,
                NO_LSN,
                NO_LSN));
      }
    }
    return rows;
  }

  private List<Tally> tallies(boolean newScan) {
    if (newScan) {
      scans.add(new Tally(scans.isEmpty() ? 1 : scans.getLast().id + 1));
    }
    if (scans.size() > KEPT_SCANS) {
      scans.removeFirst();
    }
    total.end = server.now();
    scans.getLast().end = total.end;
    return List.of(total, scans.getLast());
  }
}

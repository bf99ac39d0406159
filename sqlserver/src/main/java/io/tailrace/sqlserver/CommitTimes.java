package io.tailrace.sqlserver;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Turns the server's local commit times into UTC. In the hour that repeats when daylight saving
 * ends, the order of the log tells the passes apart: the second starts where the time steps back.
 */
final class CommitTimes {
  /** Interrupts a read, whose connection is busy, so that the step back can be looked up. */
  static final class RepeatedHour extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ZoneOffsetTransition transition;
    private final Lsn lsn;

    private RepeatedHour(ZoneOffsetTransition transition, Lsn lsn) {
      super(null, null, false, false);
      this.transition = transition;
      this.lsn = lsn;
    }
  }

  /** The first commit of the second pass, if there is one up to the LSN that was searched to. */
  private record StepBack(Optional<Lsn> at, Lsn searchedThrough) {}

  private final Map<Instant, StepBack> stepsBack = new ConcurrentHashMap<>();
  private volatile ZoneId zone = ZoneOffset.UTC;

  void useZone(ZoneId serverZone) {
    zone = serverZone;
  }

  ZoneId zone() {
    return zone;
  }

  Position commit(Lsn lsn, LocalDateTime serverTime) {
    return new Position(lsn, toUtc(lsn, serverTime), serverTime);
  }

  Instant toUtc(Lsn lsn, LocalDateTime serverTime) {
    ZoneOffsetTransition transition = zone.getRules().getTransition(serverTime);
    if (transition == null || transition.isGap()) {
      return serverTime.atZone(zone).toInstant();
    }
    StepBack step = stepsBack.get(transition.getInstant());
    if (step == null || (step.at().isEmpty() && lsn.isAfter(step.searchedThrough()))) {
      throw new RepeatedHour(transition, lsn);
    }
    boolean secondPass = step.at().filter(at -> !lsn.isBefore(at)).isPresent();
    return serverTime.toInstant(
        secondPass ? transition.getOffsetAfter() : transition.getOffsetBefore());
  }

  void resolve(RepeatedHour hour, Queries queries) {
    DateTimeFormatter format = DateTimeFormatter.ISO_LOCAL_DATE_TIME;
    SqlBatch batch =
        SqlBatch.of("SELECT sys.fn_cdc_get_max_lsn();")
            .add(
                """
                SELECT MIN(start_lsn) FROM (
                  SELECT start_lsn, tran_end_time, LAG(tran_end_time) OVER (ORDER BY start_lsn) AS earlier
                  FROM cdc.lsn_time_mapping
                  WHERE tran_end_time >= CONVERT(datetime, '%s', 126) AND tran_end_time < CONVERT(datetime, '%s', 126)
                ) AS commits WHERE tran_end_time < DATEADD(minute, -1, earlier);
                SELECT TOP (1) start_lsn, tran_end_time FROM cdc.lsn_time_mapping ORDER BY start_lsn;
                SELECT SYSDATETIMEOFFSET(), MAX(tran_end_time) FROM cdc.lsn_time_mapping
                WHERE tran_end_time < CONVERT(datetime, '%2$s', 126);"""
                    .formatted(
                        format.format(hour.transition.getDateTimeAfter()),
                        format.format(hour.transition.getDateTimeBefore())));
    StepBack step =
        queries.read(
            "cdc.lsn_time_mapping",
            batch,
            results -> {
              Lsn head =
                  Lsn.ifKnown(results.row().getBytes(1))
                      .filter(hour.lsn::isBefore)
                      .orElse(hour.lsn);
              Optional<Lsn> back = Lsn.ifKnown(results.row().getBytes(1));
              Optional<Lsn> first = startOfLogInSecondPass(hour.transition, results);
              return new StepBack(back.or(() -> first), head);
            });
    stepsBack.put(hour.transition.getInstant(), step);
  }

  /**
   * A log that begins within the hour, because CDC is new or cleanup has been there, may have no
   * step back to show. Then it began in the second pass, unless that puts a commit in the future.
   */
  private static Optional<Lsn> startOfLogInSecondPass(
      ZoneOffsetTransition transition, Results results) throws SQLException {
    ResultSet oldest = results.next();
    boolean beginsInHour =
        oldest.next()
            && !oldest.getObject(2, LocalDateTime.class).isBefore(transition.getDateTimeAfter());
    Optional<Lsn> first = beginsInHour ? Lsn.ifKnown(oldest.getBytes(1)) : Optional.empty();
    ResultSet row = results.row();
    // A datetime is rounded, so that a commit can seem a few milliseconds ahead of the clock.
    Instant now = row.getObject(1, OffsetDateTime.class).toInstant().plusSeconds(1);
    LocalDateTime last = row.getObject(2, LocalDateTime.class);
    return first.filter(
        unused -> last != null && last.toInstant(transition.getOffsetAfter()).isBefore(now));
  }
}

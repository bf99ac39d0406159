package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import io.tailrace.simulator.engine.SqlClient;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LsnTest extends ServerFixture {
  private static final String ZERO = "00000000000000000000";

  @Test
  void rowsShareTheirCommitLsnAndComeInCommitOrder() throws SQLException {
    track("id int PRIMARY KEY");
    sa.run("CREATE TABLE u (id int PRIMARY KEY);" + enable("u", ""));
    SqlClient early = connect("sa", "shop");
    early.run("BEGIN TRAN; INSERT t VALUES (1); INSERT u VALUES (1)");
    sa.run("INSERT t VALUES (2)");
    early.run("COMMIT");
    capture();

    assertThat(changes("id")).containsExactly("2", "1");
    assertThat(changes("dbo_u", "__$start_lsn")).containsExactly(changes("__$start_lsn").get(1));
    assertThat(changes("__$start_lsn")).allMatch(lsn -> lsn.matches("[0-9A-F]{20}"));
    assertThat(changes("IIF(__$seqval < __$start_lsn, 1, 0), __$end_lsn")).containsOnly("1|NULL");
  }

  @Test
  void incrementAndDecrementCarry() {
    assertThat(sa.value("sys.fn_cdc_increment_lsn(0x000000270000007FFFFF)"))
        .isEqualTo("00000027000000800000");
    assertThat(sa.value("sys.fn_cdc_decrement_lsn(0x00000027000000800000)"))
        .isEqualTo("000000270000007FFFFF");
  }

  @Test
  void theMaxLsnMarksCaptureAndNotTheLog() {
    track("id int PRIMARY KEY");
    capture("INSERT t VALUES (1)");
    String before = maxLsn();
    sa.run("INSERT t VALUES (2)");

    assertThat(changes("id")).containsExactly("1");
    assertThat(maxLsn())
        .isEqualTo(before)
        .isEqualTo(sa.value("MAX(start_lsn) FROM cdc.lsn_time_mapping"));
    capture();
    assertThat(maxLsn()).isGreaterThan(before).isEqualTo(changes("__$start_lsn").get(1));
  }

  @Test
  void noRowAppearsBelowAMaxLsnAlreadySeen() throws Exception {
    restart(builder -> builder.scanInterval(Duration.ofMillis(1)));
    track("id int PRIMARY KEY");
    sa.run("CREATE TABLE u (id int PRIMARY KEY);" + enable("u", ""));
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () ->
                simulator.runScript(
                    """
                    USE shop; DECLARE @i int = 0
                    WHILE @i < 1000 BEGIN
                      BEGIN TRAN; INSERT t VALUES (@i); INSERT u VALUES (@i); COMMIT; SET @i += 1
                    END"""));
    String[] counts;
    do {
      counts =
          sa.run(
                  """
                  DECLARE @max binary(10) = sys.fn_cdc_get_max_lsn()
                  SELECT (SELECT COUNT(*) FROM cdc.dbo_t_CT WHERE __$start_lsn <= @max),
                    (SELECT COUNT(*) FROM cdc.dbo_u_CT WHERE __$start_lsn <= @max)""")
              .get(0)
              .split("\\|", -1);
      assertThat(counts[0]).isEqualTo(counts[1]);
    } while (!counts[0].equals("1000") && !writer.isCompletedExceptionally());
    writer.get();
  }

  @Test
  void theMaxLsnFailsWithoutCdcAndIsNullBeforeAScan() {
    assertThat(sa.error("SELECT sys.fn_cdc_get_max_lsn()")).isEqualTo(208);
    track("id int");
    assertThat(maxLsn()).isEqualTo("NULL");
  }

  @Test
  void theMinLsnGoesByInstanceAndIsZeroWhenHidden() throws SQLException {
    track("id int");
    capture();
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('DBO_T')")).isEqualTo(maxLsn());
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('dbo.t')")).isEqualTo(ZERO);
    assertThat(reader().value("sys.fn_cdc_get_min_lsn('dbo_t')")).isEqualTo(ZERO);
  }

  @Test
  void aNewInstanceHasAStartBeforeItHasAMinLsn() {
    track("id int");
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('dbo_t')")).isEqualTo("NULL");
    capture();
    sa.run(enable("t", ", @capture_instance = 'b'"));
    String start = sa.run("EXEC sys.sp_cdc_help_change_data_capture").get(1).split("\\|", -1)[5];

    assertThat(sa.value("sys.fn_cdc_get_min_lsn('b')")).isEqualTo(ZERO);
    assertThat(start).isGreaterThan(maxLsn());
    capture();
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('b')")).isEqualTo(start);
  }

  @Test
  void idleEntriesComeEvery305Seconds() {
    track("id int");
    capture();
    String quiet = maxLsn();
    clock.advance(Duration.ofSeconds(303));
    capture("CREATE TABLE untracked (id int); INSERT untracked VALUES (1); CHECKPOINT");
    assertThat(maxLsn()).isEqualTo(quiet);

    clock.advance(Duration.ofSeconds(1));
    capture();
    capture();
    assertThat(
            sa.run(
                "SELECT tran_id, tran_end_time FROM cdc.lsn_time_mapping WHERE start_lsn > 0x"
                    + quiet))
        .containsExactly("00|2025-06-02 10:05:05.0");
    String idle = maxLsn();
    capture("INSERT t VALUES (1)");
    assertThat(maxLsn()).isGreaterThan(idle);
  }

  @Test
  void commitTimesAreLocalCoarseAndCanGoBack() throws SQLException {
    restart(builder -> builder.timeZone(ZoneId.of("Europe/Berlin")));
    track("id int");
    clock.advance(Duration.between(clock.instant(), Instant.parse("2025-10-26T00:50:00.002Z")));
    sa.run("INSERT t VALUES (1)");
    clock.advance(Duration.ofMinutes(20));
    sa.run("INSERT t VALUES (2)");
    capture();

    assertThat(changes("CONVERT(varchar, sys.fn_cdc_map_lsn_to_time(__$start_lsn), 121)"))
        .containsExactly("2025-10-26 02:50:00.003", "2025-10-26 02:10:00.003");
  }

  @Test
  void onlyANewServerNamesItsZone() throws SQLException {
    restart(builder -> builder.timeZone(ZoneId.of("Europe/Berlin")));
    assertThat(sa.value("CURRENT_TIMEZONE_ID()")).isEqualTo("W. Europe Standard Time");
    assertThat(
            sa.value(
                "current_utc_offset, is_currently_dst FROM sys.time_zone_info WHERE name = CURRENT_TIMEZONE_ID()"))
        .isEqualTo("+02:00|1");

    restart(builder -> builder.timeZone(ZoneId.of("Europe/Berlin")).serverVersion(2016));
    assertThat(sa.trace("SELECT 1; IF 1 = 0 SELECT CURRENT_TIMEZONE_ID()"))
        .containsExactly("error 195");
    assertThat(
            sa.value(
                "DATEPART(TZOFFSET, SYSDATETIMEOFFSET()), SERVERPROPERTY('ProductMajorVersion')"))
        .isEqualTo("120|13");
  }

  @Test
  void mapsATimeToTheOuterLsnOfEqualTimes() {
    track("id int");
    capture(
        "INSERT t VALUES (1)", "INSERT t VALUES (2); INSERT t VALUES (3)", "INSERT t VALUES (4)");
    Function<String, String> find =
        relation ->
            sa.value(
                "id FROM cdc.dbo_t_CT WHERE __$start_lsn = sys.fn_cdc_map_time_to_lsn('%s', '2025-06-02 10:00:02')"
                    .formatted(relation));

    assertThat(
            Stream.of(
                    "largest less than",
                    "smallest greater than or equal",
                    "largest less than or equal",
                    "smallest greater than")
                .map(find))
        .containsExactly("1", "2", "3", "4");
  }
}

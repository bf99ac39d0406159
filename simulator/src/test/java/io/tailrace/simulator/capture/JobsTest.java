package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import io.tailrace.simulator.engine.SqlClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JobsTest extends ServerFixture {
  @Test
  void aScanTakesAtMostMaxtransTimesMaxscans() {
    track("id int");
    capture();
    sa.run("DECLARE @i int = 0; WHILE @i < 10 BEGIN INSERT t VALUES (@i); SET @i += 1 END");
    sa.run("EXEC sys.sp_cdc_scan @maxtrans = 2, @maxscans = 3");
    assertThat(changes("id")).hasSize(6);
  }

  @Test
  void aStoppedJobLosesNothing() throws Exception {
    restart(builder -> builder.scanInterval(Duration.ofMillis(5)));
    track("id int");
    sa.run("INSERT t VALUES (1)");
    await(() -> changes("id").size() == 1);

    sa.run("EXEC sys.sp_cdc_stop_job; INSERT t VALUES (2); WAITFOR DELAY '00:00:00.100'");
    assertThat(changes("id")).containsExactly("1");
    assertThat(sa.error("EXEC sys.sp_cdc_stop_job")).isEqualTo(22022);
    sa.run("EXEC sys.sp_cdc_start_job");
    await(() -> changes("id").size() == 2);
    assertThat(sa.error("EXEC sys.sp_cdc_start_job")).isEqualTo(22022);
  }

  @Test
  void theScanViewKeeps32ScansAndATotal() {
    track("id int");
    sa.run(
        "DECLARE @i int = 0; WHILE @i < 40 BEGIN INSERT t VALUES (@i); EXEC sys.sp_cdc_scan; SET @i += 1 END");
    capture();
    capture();

    assertThat(sa.value("COUNT(*) FROM sys.dm_cdc_log_scan_sessions")).isEqualTo("33");
    assertThat(
            sa.value(
                "scan_phase, command_count FROM sys.dm_cdc_log_scan_sessions WHERE session_id = 0"))
        .isEqualTo("Aggregate|40");
    assertThat(
            sa.value(
                "TOP (1) empty_scan_count, start_lsn FROM sys.dm_cdc_log_scan_sessions ORDER BY session_id DESC"))
        .isEqualTo("2|00000000:00000000:0000\0");
  }

  @Test
  void jobsComeWithTheFirstTableAndGoWithTheLast() {
    track("id int");
    assertThat(jobs())
        .containsExactly(
            "capture|cdc.shop_capture|500|10|1|5|0|0",
            "cleanup|cdc.shop_cleanup|0|0|0|0|4320|5000");
    sa.run(
        "EXEC sys.sp_cdc_change_job @continuous = 0; EXEC sys.sp_cdc_change_job 'cleanup', @retention = 60");
    assertThat(jobs())
        .containsExactly(
            "capture|cdc.shop_capture|500|10|0|0|0|0", "cleanup|cdc.shop_cleanup|0|0|0|0|60|5000");

    Map.of(
            "'other'",
            22992,
            "@maxtrans = 0",
            22991,
            "@maxscans = 0",
            22970,
            "@pollinginterval = 86401",
            22990,
            "'cleanup', @retention = 0",
            22994)
        .forEach(
            (arguments, number) ->
                assertThat(sa.error("EXEC sys.sp_cdc_change_job " + arguments)).isEqualTo(number));
    sa.run("EXEC sys.sp_cdc_disable_table 'dbo', 't', 'all'");
    assertThat(jobs()).isEmpty();
  }

  @Test
  void cleanupRunsAtTwoAndKeepsThreeDays() throws Exception {
    restart(builder -> builder.scanInterval(Duration.ofMillis(5)));
    track("id int");
    capture("INSERT t VALUES (1)");
    clock.advance(Duration.ofDays(2));
    capture("INSERT t VALUES (2)");
    clock.advance(Duration.ofHours(36));
    capture("INSERT t VALUES (3)");
    clock.advance(Duration.ofHours(5));

    await(() -> changes("id").equals(List.of("2", "3")));
  }

  @Test
  void retentionCountsFromTheNewestCommitForEveryInstance() {
    track("id int");
    sa.run("CREATE TABLE quiet (id int);" + enable("quiet", "") + "INSERT t VALUES (1)");
    clock.advance(Duration.ofMinutes(10));
    capture("INSERT t VALUES (2); INSERT t VALUES (3)");
    clock.advance(Duration.ofDays(30));
    sa.run(
        "EXEC sys.sp_cdc_change_job 'cleanup', @retention = 5; EXEC sys.sp_cdc_start_job 'cleanup'");

    assertThat(changes("id")).containsExactly("2", "3");
    String low = changes("__$start_lsn").get(0);
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('dbo_quiet')")).isEqualTo(low);
    sa.run(
        "EXEC sys.sp_cdc_change_job 'cleanup', @retention = 9999; EXEC sys.sp_cdc_start_job 'cleanup'");
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('dbo_t')")).isEqualTo(low);
  }

  @Test
  void cleanupByHandPurgesWithoutAnError() {
    track("id int");
    capture("INSERT t VALUES (1)", "INSERT t VALUES (2); INSERT t VALUES (3)");
    List<String> lsns = changes("__$start_lsn");
    sa.run(cleanTo(lsns.get(2)));

    assertThat(changes("id")).containsExactly("2", "3");
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('dbo_t')")).isEqualTo(lsns.get(1));
    assertThat(sa.value("sys.fn_cdc_map_lsn_to_time(0x" + lsns.get(0) + ")")).isEqualTo("NULL");
    assertThat(sa.error(cleanTo("01"))).isEqualTo(22964);
  }

  @Test
  void theLowEndMovesBeforeAnyRowGoes() throws Exception {
    track("id int");
    capture("INSERT t VALUES (1)", "INSERT t VALUES (2)");
    SqlClient blocker = connect("sa", "shop");
    blocker.run("BEGIN TRAN; SELECT COUNT(*) FROM cdc.dbo_t_CT WITH (TABLOCK, HOLDLOCK)");
    String mark = maxLsn();
    CompletableFuture<Void> cleanup =
        CompletableFuture.runAsync(() -> simulator.runScript("USE shop;" + cleanTo(mark)));

    await(() -> sa.value("sys.fn_cdc_get_min_lsn('dbo_t')").equals(mark));
    assertThat(blocker.value("COUNT(*) FROM cdc.dbo_t_CT")).isEqualTo("2");
    blocker.run("COMMIT");
    cleanup.get();
    assertThat(changes("id")).containsExactly("2");
  }

  private static String cleanTo(String lsn) {
    return "EXEC sys.sp_cdc_cleanup_change_table @capture_instance = 'dbo_t', @threshold = 1, @low_water_mark = 0x"
        + lsn;
  }

  private List<String> jobs() {
    return sa.run("EXEC sys.sp_cdc_help_jobs").stream()
        .map(row -> row.substring(row.indexOf('|') + 1))
        .toList();
  }
}

package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.Lsn;
import io.tailrace.pipeline.check.Checks;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.status.Statuses;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.simulator.Simulator;
import io.tailrace.simulator.endpoint.Variation;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's own capture job, which no test helps with a scan by hand. */
class CaptureJobTest extends RigTest {
  private static final Pattern STATEMENT = Pattern.compile("EXEC [^;]*;");

  private final ManualClock clock = new ManualClock(Instant.parse("2026-10-25T00:50:00Z"));

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewJobOnAQuietDatabaseIsNoStall(boolean seesItsScans) throws Exception {
    start(server -> {});
    if (!seesItsScans) {
      useAReader();
    }

    Rig.converged(rig.update());
    assertThat(source.rows("SELECT sys.fn_cdc_get_max_lsn()")).containsExactly("null");
    assertThat(Checks.run(rig.pipeline(), rig.environment(), new Cancellation()))
        .noneMatch(one -> one.level() == Finding.Level.PROBLEM);
    assertThat(
            Statuses.withSource(rig.pipeline(), rig.environment(), new Cancellation())
                .source()
                .orElseThrow()
                .stalled())
        .isFalse();
    rig.assertSame("t");

    assertThatAChangeArrives();
  }

  @Test
  void aJobThatHasNeverScannedIsAStallAtOnceOrOnceItsInstanceIsOld() throws Exception {
    reopen("", server -> server.clock(clock.forServer()));
    source.table("t", "id int PRIMARY KEY");
    assertThat(rig.update().reason()).isEqualTo(StopReason.CAPTURE_STALLED);

    useAReader();
    clock.advance(Duration.ofMinutes(16));
    assertThat(rig.update().reason()).isEqualTo(StopReason.CAPTURE_STALLED);
  }

  @Test
  void aSecondInstanceAboveTheHeadIsTakenUpWithTheNextChange() throws Exception {
    start(server -> {});
    assertThatAChangeArrives();
    commit("ALTER TABLE t ADD w int");
    source.enable("t", "@capture_instance = 'second'");
    Rig.converged(rig.update());

    commit("UPDATE t SET w = 7");

    Rig.converged(rig.update());
    rig.assertSame("t");
  }

  @ParameterizedTest
  @CsvSource({"sp_cdc_stop_job, 0, 1", "sp_cdc_drop_job, 1, 3"})
  void theWarningsStatementsEndAStall(String stop, int from, int to) throws Exception {
    start(server -> {});
    assertThatAChangeArrives();
    source.sql("EXEC sys.%s 'capture'".formatted(stop));
    clock.advance(Duration.ofMinutes(20));
    assertThat(rig.update().reason()).isEqualTo(StopReason.CAPTURE_STALLED);

    STATEMENT
        .matcher(rig.messages("warning").get(0))
        .results()
        .toList()
        .subList(from, to)
        .forEach(found -> source.sql(found.group()));

    assertThatAChangeArrives();
  }

  @Test
  void theHourInWhichTheClocksGoBackIsNoStall() throws Exception {
    start(server -> server.timeZone(ZoneId.of("Europe/Lisbon")));
    assertThatAChangeArrives();
    Lsn head = source.head();

    clock.set("2026-10-25T01:50:00Z");
    Rig.converged(rig.update());
    assertThat(source.head()).isEqualTo(head);

    source.sql("EXEC sys.sp_cdc_stop_job");
    clock.set("2026-10-25T02:10:00Z");
    assertThat(rig.update().reason()).isEqualTo(StopReason.CAPTURE_STALLED);
  }

  @ParameterizedTest
  @CsvSource({"{}, 45", "{min_runtime: 10s}, 10"})
  void azureSqlDatabaseGetsALongerMinimumAndAdviceOfItsOwn(String closure, int seconds)
      throws Exception {
    reopen("", server -> server.clock(clock.forServer()).vary(Variation.AZURE_SQL_DATABASE));
    source.table("t", "id int PRIMARY KEY");
    rig.clock(clock).set("smart_closure", closure).set("engine", "{poll_interval: 1s}").run();
    clock.advance(Duration.ofMinutes(20));
    Instant started = clock.now();

    assertThat(rig.update().reason()).isEqualTo(StopReason.CAPTURE_STALLED);

    assertThat(clock.now()).isEqualTo(started.plusSeconds(seconds));
    assertThat(rig.messages("warning"))
        .singleElement()
        .asString()
        .contains("dm_cdc_errors")
        .doesNotContain("Agent");
  }

  private void start(Consumer<Simulator.Builder> options) throws Exception {
    reopen(
        "",
        server ->
            options.accept(server.clock(clock.forServer()).scanInterval(Duration.ofMillis(10))));
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1)");
    await("SELECT 1 FROM sys.dm_cdc_log_scan_sessions WHERE session_id > 0");
  }

  private void useAReader() {
    source.sql(
        "CREATE LOGIN robot WITH PASSWORD = 'Few-rights-71'; CREATE USER robot; GRANT SELECT TO robot");
    rig.set(
        "connection",
        "{url: '%s', user: robot, password: Few-rights-71}".formatted(source.anonymousUrl()));
  }

  private void assertThatAChangeArrives() throws InterruptedException {
    commit("INSERT t (id) SELECT MAX(id) + 1 FROM t");
    Rig.converged(rig.update());
    rig.assertSame("t");
  }

  /** Returns once the job has captured it. */
  private void commit(String statement) throws InterruptedException {
    clock.advance(Duration.ofSeconds(1));
    source.sql(statement);
    await("SELECT 1 FROM cdc.lsn_time_mapping WHERE tran_id <> 0x00 AND tran_end_time = GETDATE()");
  }

  private void await(String query) throws InterruptedException {
    while (source.rows(query).isEmpty()) {
      Thread.sleep(10);
    }
  }
}

package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What can mislead a table about the changes that its snapshot holds. */
class OverlapTest extends RigTest {

  private final ManualClock clock = new ManualClock(Instant.parse("2026-03-01T08:00:00Z"));

  private void useTheClock() throws Exception {
    reopen("", server -> server.clock(clock.forServer()));
    rig.set("smart_closure", "{min_runtime: 0s, max_runtime: 1m, lag_threshold: 1h}");
  }

  private void after(int seconds, String sql) {
    clock.advance(Duration.ofSeconds(seconds));
    source.sql(sql);
  }

  @Test
  void anIdleEntryDoesNotEndTheOverlapOfCommitsThatComeAfterIt() throws Exception {
    useTheClock();
    source.table("t", "n int");
    after(1, "INSERT t VALUES (1)");
    Instant firstCommit = clock.now();
    source
        .simulator()
        .addIdleEntry(
            source.database,
            () -> {
              after(1, "INSERT t VALUES (2)");
              clock.advance(Duration.ofSeconds(1));
              Rig.converged(rig.update());
              clock.advance(Duration.ofSeconds(1));
            });

    UpdateReport idle = rig.update();
    rig.run();

    assertThat(Rig.table(idle, "dbo.t").state()).isEqualTo(TableReport.State.SETTLING);
    assertThat(idle.finalizedUntil()).contains(firstCommit);
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void theSecondIdleEntryEndsIt() throws Exception {
    useTheClock();
    source.table("t", "n int");
    after(1, "INSERT t VALUES (1)");
    rig.run();

    for (TableReport.State state : List.of(TableReport.State.SETTLING, TableReport.State.CURRENT)) {
      clock.advance(Duration.ofMinutes(6));
      assertThat(Rig.table(rig.run(), "dbo.t").state()).isEqualTo(state);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClockThatIsSetBackAfterTheSnapshotStopsATableWithNoKey(boolean hasCaughtUp)
      throws Exception {
    useTheClock();
    source.table("t", "n int");
    after(60, "INSERT t VALUES (1)");
    clock.advance(Duration.ofSeconds(1));
    rig.run();
    after(-30, "INSERT t VALUES (2)");
    clock.advance(Duration.ofSeconds(hasCaughtUp ? 100 : 1));

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.SNAPSHOT_NOT_EXACT);

    rig.refresh("dbo.t");
    after(1, "INSERT t VALUES (3)");
    rig.run();
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void aClockThatIsSetBackDuringTheSnapshotHasItTakenAgain() throws Exception {
    useTheClock();
    source.table("t", "n int");
    after(60, "INSERT t VALUES (1)");
    rig.once(
        "FROM [dbo].[t] AS c",
        () -> {
          after(1, "INSERT t VALUES (2)");
          clock.advance(Duration.ofSeconds(-30));
          source.capture();
          return Fault.none();
        });

    rig.run();

    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1", "2");
  }

  @ParameterizedTest
  @CsvSource({"SCD_TYPE_1, second", "SCD_TYPE_1, first", "SCD_TYPE_2, second", "SCD_TYPE_2, first"})
  void aDuplicateThatComesAndGoesDuringTheSnapshotDoesNotTakeTheRowWithIt(
      String mode, String deleted) {
    source.table("t", "k int, v varchar(9)", "INSERT t VALUES (1, 'first')");
    rig.configure("primary_keys: [k], scd_type: " + mode);

    rig.once(
        "FROM [dbo].[t] AS c WHERE",
        () -> {
          source.sql("INSERT t VALUES (1, 'second')", "DELETE t WHERE v = '%s'".formatted(deleted));
          source.capture();
          return Fault.none();
        });

    source.capture();
    Optional<TailraceException> error = Rig.table(rig.update(), "dbo.t").error();
    error.ifPresent(stop -> assertThat(stop.code()).isEqualTo(ErrorCode.KEY_NOT_UNIQUE));
    rig.run();

    assertThat(lake.rows("dbo/t", "k", "v")).contains(source.rows("SELECT * FROM t").get(0));
    assertThat(rig.verify(false).get(0).state()).isEqualTo(VerifyResult.State.SAME);
  }

  @Test
  void twoSnapshotsOfALogAtOneLsnDifferInTheirTime() {
    source.table("t", "n int");
    source.sql("INSERT t VALUES (1), (1)");
    rig.configure("scd_type: APPEND_ONLY").run();

    rig.refresh("dbo.t");

    assertThat(Set.copyOf(lake.rows("dbo/t", "_start_lsn"))).hasSize(1);
    assertThat(Set.copyOf(lake.rows("dbo/t", "_commit_ts"))).hasSize(2);
    assertThat(rig.verify(false).get(0).state()).isEqualTo(VerifyResult.State.SAME);
  }

  @Test
  void anEmptySnapshotOfALogIsAWarning() {
    source.table("t", "n int", "INSERT t VALUES (1)");
    rig.configure("scd_type: APPEND_ONLY").run();
    source.apart("DELETE t");

    rig.refresh("dbo.t");

    assertThat(rig.warnings("SNAPSHOT_EMPTY"))
        .singleElement()
        .asString()
        .contains(source.head().toString());
  }
}

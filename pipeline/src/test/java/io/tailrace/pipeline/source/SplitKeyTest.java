package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.closure.StopReason;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.simulator.Fault;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots of tables that are not stored in the order of their key. */
class SplitKeyTest extends RigTest {

  private static final int ROWS = 12_000;

  private void orders(String index) {
    source.table(
        "t",
        "id int PRIMARY KEY NONCLUSTERED, day int NULL, v int",
        "INSERT t SELECT value, NULLIF(value %% 40, 7), 0 FROM GENERATE_SERIES(1, %s)"
            .formatted(ROWS),
        index);
    rig.tune(
        t ->
            new Limits(
                1,
                6_000,
                t.sortBytes(),
                t.inlineBytes(),
                t.fileBytes(),
                t.patience(),
                t.stageAfter(),
                t.retryDelay()));
  }

  /** A writer that must not wait, in the middle of each read of the table. */
  private List<String> writeDuringReads() {
    List<String> outcomes = new CopyOnWriteArrayList<>();
    Runnable write =
        () -> {
          try (Connection writer = source.connect();
              Statement statement = writer.createStatement()) {
            statement.execute("SET LOCK_TIMEOUT 0; UPDATE t SET v = v + 1 WHERE id = 1");
            outcomes.add("written");
          } catch (SQLException blocked) {
            outcomes.add(blocked.getMessage());
          }
        };
    source
        .simulator()
        .onRequest(
            request ->
                request.sql().contains("FROM [dbo].[t] AS c WHERE")
                        && request.sql().contains(CHUNK_READ)
                    ? Fault.afterRows(5_500, write)
                    : Fault.none());
    return outcomes;
  }

  @ParameterizedTest
  @ValueSource(strings = {"CREATE CLUSTERED INDEX by_day ON t (day)", "SELECT 'a heap'"})
  void noWriterIsBlockedAndNoRowIsExaminedOften(String index) {
    orders(index);
    List<String> outcomes = writeDuringReads();

    rig.run();
    long examined = source.simulator().rowsExamined("tailrace");
    rig.run();

    assertThat(outcomes).isNotEmpty().containsOnly("written");
    assertThat(examined).isLessThan(3 * ROWS);
    rig.assertSame("t");
  }

  @Test
  void aHeapThatOutlastsAnUpdateIsReadInSplitsTooSmallToLockIt() {
    orders("SELECT 'a heap'");
    ManualClock clock = new ManualClock(Instant.now());
    rig.clock(clock).set("smart_closure", "{min_runtime: 0s, max_runtime: 1h}");
    rig.once(
        "FROM [dbo].[t] AS c WHERE",
        () -> {
          clock.advance(Duration.ofHours(2));
          return Fault.hang();
        });
    source.capture();
    assertThat(rig.update().reason()).isEqualTo(StopReason.MAX_RUNTIME_CAP_HIT);
    List<String> largeReads = writeDuringReads();

    rig.run();

    assertThat(largeReads).isEmpty();
    rig.assertSame("t");
  }

  @Test
  void rowsThatMoveBetweenSplitsEndUpOnce() {
    source.table(
        "t",
        "id int PRIMARY KEY NONCLUSTERED, day int NOT NULL",
        "INSERT t SELECT value, value FROM GENERATE_SERIES(1, 6)",
        "CREATE CLUSTERED INDEX by_day ON t (day)");
    rig.tiny(2).set("engine", "{parallelism: 1, poll_interval: 50ms}");
    rig.once(
        "c.[day] > ",
        () -> {
          source.sql("UPDATE t SET day = 7 - day WHERE id IN (1, 6)");
          return Fault.none();
        });

    rig.run();
    rig.run();

    assertThat(lake.rows("dbo/t"))
        .containsExactlyInAnyOrder("1,6", "2,2", "3,3", "4,4", "5,5", "6,1");
  }
}

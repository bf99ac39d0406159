package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that come and go by ALTER TABLE SWITCH, for which there are no change rows. */
class SwitchedRowsTest extends RigTest {

  @BeforeEach
  void loadAndSettle() {
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 0), (2, 0), (3, 0)");
    source.sql("CREATE TABLE archive (id int PRIMARY KEY, v int)");
    source.table("tick", "n int");
    rig.everyMode("t", "").run();
    source.apart("INSERT t VALUES (4, 0)", "UPDATE t SET v = 1", "DELETE t WHERE id = 1");
    rig.run();
  }

  /** As on a server whose capture job runs, and where other tables change. */
  private void captureBeforeEachPoll() {
    AtomicInteger polls = new AtomicInteger();
    source
        .simulator()
        .onRequest(
            request -> {
              if (request.sql().contains(POLL) && polls.incrementAndGet() > 1) {
                source.apart("INSERT tick VALUES (1)");
                source.capture();
              }
              return Fault.none();
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 1", "INSERT t VALUES (5, 0)"})
  void everyModeStopsUntilARefresh(String afterwards) {
    source.apart("ALTER TABLE t SWITCH TO archive", afterwards);
    source.capture();
    captureBeforeEachPoll();

    for (int update = 1; update <= 2; update++) {
      assertThat(rig.update().tables())
          .extracting(table -> table.error().map(TailraceException::code))
          .containsOnly(Optional.of(ErrorCode.TABLE_DIVERGED));
    }

    rig.refresh("dbo.t");
    assertThat(lake.rows("SCD_TYPE_1/t")).isEqualTo(source.rows("SELECT * FROM t"));
    rig.run();
  }

  @Test
  void aRepairMendsItToo() {
    rig.objects("{table: {source_schema: dbo, source_table: t, destination_schema: SCD_TYPE_1}}");
    source.apart("ALTER TABLE t SWITCH TO archive");
    captureBeforeEachPoll();
    assertThat(rig.stop("SCD_TYPE_1.t"))
        .hasMessageContaining("has 0 rows, but its changes add up to 3");

    assertThat(rig.verify(true).get(0).state()).isEqualTo(VerifyResult.State.REPAIRED);

    rig.run();
    assertThat(lake.rows("SCD_TYPE_1/t")).isEmpty();
  }

  @Test
  void otherDdlStopsNothingThoughCaptureLags() {
    source.apart("CREATE INDEX by_v ON t (v)", "INSERT t VALUES (5, 0), (6, 0)");
    captureBeforeEachPoll();

    Rig.converged(rig.update());

    assertThat(lake.rows("SCD_TYPE_1/t", "id")).containsExactlyInAnyOrder("2", "3", "4", "5", "6");
  }

  @Test
  void aTransactionThatIsRolledBackAfterOtherDdlStopsNothing() {
    source.apart("CREATE INDEX by_v ON t (v)");
    source.capture();
    source.sql("BEGIN TRAN; INSERT t VALUES (5, 0)");
    rig.once(
        "[__$operation] IN (1, 2)",
        () ->
            Fault.afterRows(
                3,
                () -> {
                  source.sql("ROLLBACK");
                  captureBeforeEachPoll();
                }));
    rig.objects("{table: {source_schema: dbo, source_table: t, destination_schema: SCD_TYPE_1}}");

    Rig.converged(rig.update());

    assertThat(source.rows("SELECT @@TRANCOUNT")).containsExactly("0");
  }
}

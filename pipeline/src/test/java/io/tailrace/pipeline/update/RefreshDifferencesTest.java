package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A refresh commits only what differs. */
class RefreshDifferencesTest extends RigTest {
  private static final String ROWS = "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 300)";

  @ParameterizedTest
  @ValueSource(strings = {"id int PRIMARY KEY, v int", "id int, v int"})
  void filesWhoseRowsAreRightStay(String columns) {
    source.table("t", columns, ROWS);
    rig.configure("allow_table_lock: true").tune(RefreshDifferencesTest::smallFiles).run();
    List<DataFile> before = lake.table("dbo/t").files();
    assertThat(before).hasSizeGreaterThan(3);

    rig.refresh("dbo.t");
    assertThat(lake.table("dbo/t").files()).containsExactlyInAnyOrderElementsOf(before);

    source.sql("UPDATE t SET v = 1 WHERE id = 1; DELETE t WHERE id = 2; INSERT t VALUES (0, 0)");
    rig.refresh("dbo.t");

    rig.assertSame("t");
    assertThat(before).filteredOn(file -> !lake.table("dbo/t").files().contains(file)).hasSize(1);
    assertThat(rig.folder.resolve("lake/_tailrace/test/staging/dbo.t")).doesNotExist();
  }

  @Test
  void historyKeepsItsFilesTooAndNeverGivesUpALostOne() throws IOException {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.configure("scd_type: SCD_TYPE_2").tune(RefreshDifferencesTest::smallFiles).run();
    source.apart("UPDATE t SET v = 1 WHERE id = 300");
    rig.run();
    List<DataFile> before = lake.table("dbo/t").files();
    rig.refresh("dbo.t");
    assertThat(lake.table("dbo/t").files()).containsExactlyInAnyOrderElementsOf(before);

    source.apart("UPDATE t SET v = 1 WHERE id = 1; DELETE t WHERE id = 2");
    source.capture();
    source.sql("DELETE cdc.dbo_t_CT");
    rig.refresh("dbo.t");

    assertThat(rig.verify(false)).allMatch(VerifyResult::isRight);
    assertThat(lake.rows("dbo/t")).hasSize(302);
    assertThat(before).filteredOn(file -> !lake.table("dbo/t").files().contains(file)).hasSize(1);

    lake.storage().delete("dbo/t/" + lake.table("dbo/t").files().get(0).path());
    assertThat(
            Rig.table(rig.update(Rig.refreshOf("dbo.t"), new Cancellation()), "dbo.t")
                .error()
                .orElseThrow()
                .code())
        .isEqualTo(ErrorCode.STATE_DAMAGED);
  }

  @Test
  void aLostFileIsReplacedAndTheOthersStay() throws IOException {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.tune(RefreshDifferencesTest::smallFiles).run();
    List<DataFile> before = lake.table("dbo/t").files();
    lake.storage().delete("dbo/t/" + before.get(1).path());

    rig.refresh("dbo.t");

    rig.assertSame("t");
    assertThat(before)
        .filteredOn(file -> !lake.table("dbo/t").files().contains(file))
        .containsExactly(before.get(1));
  }

  @Test
  void aCrashAfterTheComparisonKeepsTheWork() {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.tune(RefreshDifferencesTest::smallFiles).run();
    source.sql("UPDATE t SET v = 1 WHERE id % 40 = 0");
    source.capture();
    Cancellation stop = new Cancellation();
    rig.storage(
            Intercepted.by(
                (call, proceed) -> {
                  if (Intercepted.commitOf("dbo/t").test(call)) {
                    stop.cancel();
                  }
                  if (stop.isCancelled()) {
                    throw new IOException("killed");
                  }
                  return proceed.call();
                }))
        .update(Rig.refreshOf("dbo.t"), stop);
    assertThat(stop.isCancelled()).isTrue();
    String load = lake.state("dbo/t").loadId();

    UpdateReport report = rig.storage(UnaryOperator.identity()).run();

    rig.assertSame("t");
    assertThat(lake.state("dbo/t").loadId()).isNotEqualTo(load);
    assertThat(Rig.table(report, "dbo.t").rows()).isZero();
  }

  /** Too many rows in each to be compacted. */
  private static Limits smallFiles(Limits given) {
    return new Limits(1, 50, 2048, 256, 1024, given.patience(), Duration.ZERO, given.retryDelay());
  }
}

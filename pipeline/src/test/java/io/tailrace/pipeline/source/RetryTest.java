package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.Fault;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Passing faults, while 1,000 inserts wait. */
class RetryTest extends ModesTest {
  @BeforeEach
  void insertRows() {
    source.table("t", "id int PRIMARY KEY");
    everyMode("t");
    load();
    source.sql("INSERT t SELECT value FROM GENERATE_SERIES(1, 1000)");
  }

  @ParameterizedTest
  @CsvSource({
    "sys.columns,1205",
    "sys.databases,40613",
    POLL + ",1222",
    POLL + ",10936",
    POLL + ",18401",
    CHANGE_READ + ",1205",
    CHANGE_READ + ",1219",
    CHANGE_READ + ",3947",
    CHANGE_READ + ",3948",
    CHANGE_READ + ",8645",
    CHANGE_READ + ",8651"
  })
  void aPassingErrorIsRetried(String sqlPart, int number) {
    assertArrivesOnce(rig.once(sqlPart, () -> Fault.error(number, "Try again.")));
  }

  @Test
  void aConnectionThatClosesInAResultIsRetried() {
    assertArrivesOnce(rig.once(CHANGE_READ, () -> Fault.disconnectAfterRows(400)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"socketTimeout=1000", "queryTimeout=1"})
  void aServerThatStopsAnsweringIsRetriedAfterATimeout(String timeout) {
    rig.set("connection", "{url: '%s;%s'}".formatted(source.url(), timeout));
    assertArrivesOnce(
        rig.once(CHANGE_READ, timeout.startsWith("socket") ? Fault::silence : Fault::hang));
  }

  @Test
  void aSnapshotThatIsCutStartsItsChunkAgain() {
    rig.configure("scd_type: APPEND_ONLY");
    source.capture();
    AtomicBoolean cut = rig.once(CHUNK_READ, () -> Fault.disconnectAfterRows(400));
    rig.run();

    assertThat(cut).isTrue();
    assertThat(lake.rows("dbo/t", "id")).hasSize(1000).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({"1205,8", "824,1"})
  void retriesEndAndAnUnlistedErrorGetsNone(int number, int attempts) {
    rig.objects("{table: {source_schema: dbo, source_table: t, destination_schema: SCD_TYPE_1}}");
    AtomicInteger seen = new AtomicInteger();
    source
        .simulator()
        .onRequest(
            request ->
                request.sql().contains(CHANGE_READ) && seen.incrementAndGet() > 0
                    ? Fault.error(number, "It failed.")
                    : Fault.none());

    assertThat(rig.stop("SCD_TYPE_1.t"))
        .hasMessageContainingAll("error " + number, "nothing was lost");
    assertThat(seen).hasValue(attempts);
    assertThat(lake.rows("SCD_TYPE_1/t")).isEmpty();
  }

  private void assertArrivesOnce(AtomicBoolean fired) {
    rig.run();
    assertThat(fired).isTrue();
    assertEveryMode(
        "t", "id", IntStream.rangeClosed(1, 1000).mapToObj(String::valueOf).toArray(String[]::new));
  }
}

package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.RigTest;
import java.lang.reflect.Proxy;
import java.nio.channels.SeekableByteChannel;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a small batch reads and leaves behind as its table grows and ages. */
class GrowthTest extends RigTest {
  private static final String VECTORS = "table_properties: {delta.enableDeletionVectors: 'true'}";

  @ParameterizedTest
  @ValueSource(strings = {"SCD_TYPE_1", "SCD_TYPE_2"})
  void aChangedKeyIsFoundWithoutReadingAllKeys(String mode) {
    rig.configure(VECTORS + ", scd_type: " + mode);
    source.table(
        "t",
        "id char(64) PRIMARY KEY, v int",
        "INSERT t SELECT CONVERT(char(64), HASHBYTES('SHA2_256', CAST(value AS binary(4))), 2), value FROM GENERATE_SERIES(1, 80000)");
    rig.run();
    long tableBytes = lake.table("dbo/t").files().stream().mapToLong(DataFile::sizeBytes).sum();
    source.apart("UPDATE t SET v = -1 WHERE v = 777");
    AtomicLong bytesRead = countDataReads();

    rig.run();

    assertThat(bytesRead.get()).isBetween(1L, tableBytes / 4);
    assertThat(lake.rows("dbo/t", "v"))
        .containsOnlyOnce("-1")
        .hasSize(mode.equals("SCD_TYPE_1") ? 80000 : 80001);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1000})
  void batchesFromAllOverTheTableLeaveFewFilesOverEachKey(long floorRows) {
    rig.configure(VECTORS)
        .tune(
            t ->
                new Limits(
                    floorRows,
                    t.readRows(),
                    t.sortBytes(),
                    t.inlineBytes(),
                    t.fileBytes(),
                    t.patience(),
                    t.stageAfter(),
                    t.retryDelay()));
    source.table(
        "t", "id int PRIMARY KEY, v int", "INSERT t SELECT value, 0 FROM GENERATE_SERIES(0, 999)");
    rig.run();
    IntStream.range(0, 40).forEach(i -> source.sql("UPDATE t SET v = 1 WHERE id % 200 = " + i));
    rig.set("engine", "{parallelism: 2, max_rows_per_batch: 10}").run();

    assertThat(rig.details("flow_progress")).hasSize(40);
    assertThat(lake.table("dbo/t").files()).hasSizeLessThanOrEqualTo(floorRows == 1 ? 17 : 8);
    rig.assertSame("t");
  }

  @Test
  void aRewriteThatIsMostlyUnchangedRowsNamesTheCure() {
    source.table(
        "t", "id int PRIMARY KEY, v int", "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 900)");
    rig.tune(
            t ->
                new Limits(
                    50,
                    t.readRows(),
                    t.sortBytes(),
                    t.inlineBytes(),
                    t.fileBytes(),
                    t.patience(),
                    t.stageAfter(),
                    t.retryDelay()))
        .run();

    source.apart("UPDATE t SET v = 1");
    rig.run();
    assertThat(rig.messages("warning")).isEmpty();

    source.apart("UPDATE t SET v = 2 WHERE id = 5");
    rig.run();
    assertThat(rig.messages("warning"))
        .singleElement()
        .asString()
        .contains("dbo.t", "delta.enableDeletionVectors");
  }

  private AtomicLong countDataReads() {
    AtomicLong count = new AtomicLong();
    rig.storage(
        Intercepted.by(
            (call, proceed) -> {
              Object result = proceed.call();
              return !call.startsWith("open dbo/t/tailrace-")
                  ? result
                  : Proxy.newProxyInstance(
                      getClass().getClassLoader(),
                      new Class<?>[] {SeekableByteChannel.class},
                      (proxy, method, arguments) -> {
                        Object answer = method.invoke(result, arguments);
                        if (method.getName().equals("read")) {
                          count.addAndGet((Integer) answer);
                        }
                        return method.getName().equals("position") && arguments != null
                            ? proxy
                            : answer;
                      });
            }));
    return count;
  }
}

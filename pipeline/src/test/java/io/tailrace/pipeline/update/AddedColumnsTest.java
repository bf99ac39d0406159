package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import io.tailrace.pipeline.testing.Feed;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddedColumnsTest extends RigTest {
  private static final String BOTH = "metadata_columns: true, soft_deletes: true";

  @BeforeEach
  void createTable() {
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 0), (2, 0), (3, 0)");
  }

  @Test
  void onlyChangedRowsGetALaterTimeEvenIfTheClockStepsBack() {
    ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
    rig.clock(clock).configure("metadata_columns: true").run();
    assertThat(lake.schema("dbo/t"))
        .containsExactly("id integer", "v integer", "_start_lsn string", "_synced_at timestamp");
    List<String> before = lake.rows("dbo/t");
    Instant mark = newest("dbo/t");
    clock.advance(Duration.ofDays(-1));
    source.sql("UPDATE t SET v = 1 WHERE id = 2");

    rig.run();

    assertThat(since("dbo/t", mark)).containsExactly(2);
    assertThat(lake.rows("dbo/t")).contains(before.get(0), before.get(2));
    assertThat(lake.rows("dbo/t", "id", "_start_lsn")).contains("2," + source.head());

    mark = newest("dbo/t");
    source.sql("UPDATE t SET v = 1 WHERE id = 3");
    rig.refresh("dbo.t");
    assertThat(since("dbo/t", mark)).containsExactly(3);
  }

  @Test
  void aDeletedRowKeepsItsLastValuesUntilItsKeyComesBack() {
    rig.configure(BOTH).run();
    Instant mark = newest("dbo/t");
    source.sql(
        "UPDATE t SET v = 5 WHERE id = 1",
        "DELETE t WHERE id < 3",
        "INSERT t VALUES (4, 4)",
        "DELETE t WHERE id = 4");
    rig.run();
    assertThat(marked()).containsExactlyInAnyOrder("1,5,true", "2,0,true", "3,0,false", "4,4,true");
    assertThat(since("dbo/t", mark)).containsExactlyInAnyOrder(1, 2, 4);
    assertThat(rig.verify(false)).allMatch(VerifyResult::isRight);

    mark = newest("dbo/t");
    source.sql("INSERT t VALUES (2, 0)");
    rig.run();

    assertThat(marked())
        .containsExactlyInAnyOrder("1,5,true", "2,0,false", "3,0,false", "4,4,true");
    assertThat(since("dbo/t", mark)).containsExactly(2);
  }

  @Test
  void aRefreshMarksWhatIsGoneAndKeepsDeletedRowsThroughNewColumns() {
    rig.configure(BOTH + ", exclude_columns: [v]").run();
    source.sql("DELETE t WHERE id = 1");
    rig.run();
    source.sql("DELETE t WHERE id = 2");

    rig.configure(BOTH).refresh("dbo.t");

    assertThat(marked()).containsExactlyInAnyOrder("1,null,true", "2,null,true", "3,0,false");
  }

  @Test
  void aRefreshThatCannotKeepAColumnsValuesGivesEveryRowANewTime() {
    rig.configure(BOTH).run();
    source.sql("DELETE t WHERE id = 1");
    rig.run();
    Instant mark = newest("dbo/t");
    source.sql("UPDATE t SET v = NULL WHERE id = 2", "ALTER TABLE t ALTER COLUMN v varchar(20)");

    rig.refresh("dbo.t");

    assertThat(marked()).containsExactlyInAnyOrder("1,null,true", "2,null,false", "3,0,false");
    assertThat(since("dbo/t", mark)).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void theOldImagesOfSuchARefreshKeepTheirTime() {
    rig.configure(BOTH + ", table_properties: {delta.enableChangeDataFeed: 'true'}").run();
    List<String> before = lake.rows("dbo/t", "id", "_synced_at");
    source.sql("ALTER TABLE t ALTER COLUMN v varchar(20)");

    rig.refresh("dbo.t");

    assertThat(new Feed(lake, "dbo/t").last("id", "_synced_at"))
        .containsAll(before.stream().map(row -> "update_preimage " + row).toList());
  }

  @Test
  void aRepairIsAChangeLikeAnyOther() {
    rig.configure(BOTH + ", table_properties: {delta.enableChangeDataFeed: 'true'}").run();
    source.sql("UPDATE t SET v = 1 WHERE id = 1; DELETE t WHERE id = 2");
    source.capture();
    source.sql("DELETE cdc.dbo_t_CT");
    rig.run();
    Instant mark = newest("dbo/t");

    assertThat(rig.verify(true).get(0).state()).isEqualTo(VerifyResult.State.REPAIRED);

    assertThat(marked()).containsExactlyInAnyOrder("1,1,false", "2,0,true", "3,0,false");
    assertThat(since("dbo/t", mark)).containsExactlyInAnyOrder(1, 2);
    new Feed(lake, "dbo/t").assertReplays();
  }

  @ParameterizedTest
  @CsvSource({"SCD_TYPE_1, 2", "SCD_TYPE_2, 3", "APPEND_ONLY, 6"})
  void aRefreshAddsAndRemovesThemInEveryMode(ScdType mode, int rows) {
    rig.configure("scd_type: " + mode).run();
    source.sql("DELETE t WHERE id = 1");
    rig.run();
    List<String> plain = lake.schema("dbo/t");

    assertThat(rig.configure("metadata_columns: true, scd_type: " + mode).stop("dbo.t"))
        .hasMessageContaining("metadata_columns: true")
        .hasFieldOrPropertyWithValue("code", ErrorCode.ADDED_COLUMNS_CHANGED);
    rig.refresh("dbo.t");
    assertThat(lake.rows("dbo/t", "_synced_at")).doesNotContain("null").hasSize(rows);

    rig.configure("scd_type: " + mode).refresh("dbo.t");
    assertThat(lake.schema("dbo/t")).isEqualTo(plain);
    assertThat(rig.verify(false)).allMatch(VerifyResult::isRight);
  }

  @Test
  void deletedRowsGoWithTheSetting() {
    rig.configure("soft_deletes: true").run();
    source.sql("DELETE t WHERE id = 1");
    rig.run();

    rig.configure(BOTH).refresh("dbo.t");
    assertThat(marked()).containsExactlyInAnyOrder("1,0,true", "2,0,false", "3,0,false");

    rig.configure("").refresh("dbo.t");
    rig.assertSame("t");
  }

  @Test
  void aClosedVersionGetsANewTime() {
    rig.configure("scd_type: SCD_TYPE_2, metadata_columns: true").run();
    Instant mark = newest("dbo/t");
    source.sql("UPDATE t SET v = 1 WHERE id = 1; DELETE t WHERE id = 2");

    rig.run();

    assertThat(since("dbo/t", mark)).containsExactlyInAnyOrder(1, 1, 2);
  }

  @Test
  void softDeletesAreRefusedWhereTheyMeanNothing() {
    assertThatThrownBy(() -> rig.configure("soft_deletes: true, scd_type: APPEND_ONLY").pipeline())
        .hasMessageContaining("soft_deletes has no meaning for APPEND_ONLY");
    source.table("heap", "v int");

    assertThat(rig.configure("soft_deletes: true").stop("dbo.heap").code())
        .isEqualTo(ErrorCode.KEY_INVALID);
  }

  @Test
  void sequenceByLoadsWithAWarning() {
    assertThat(rig.configure("sequence_by: [v]").pipeline().warnings())
        .singleElement()
        .asString()
        .contains("sequence_by has no effect");
  }

  private List<String> marked() {
    return lake.rows("dbo/t", "id", "v", "_deleted");
  }

  private Instant newest(String folder) {
    return stamps(folder)
        .map(row -> (Instant) row.get(1))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private List<Object> since(String folder, Instant mark) {
    return stamps(folder)
        .filter(row -> ((Instant) row.get(1)).isAfter(mark))
        .map(row -> row.get(0))
        .toList();
  }

  private Stream<List<Object>> stamps(String folder) {
    return lake.values(folder, lake.table(folder).version(), "id", "_synced_at").stream();
  }
}

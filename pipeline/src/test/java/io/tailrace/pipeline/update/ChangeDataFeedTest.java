package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.spi.TableStore;
import io.tailrace.delta.DeltaTableStore;
import io.tailrace.pipeline.testing.Crash;
import io.tailrace.pipeline.testing.Feed;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeDataFeedTest extends RigTest {
  private static final String FEED = "table_properties: {delta.enableChangeDataFeed: 'true'}";
  private static final String ROWS = "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 100)";

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void itReplaysInEveryModeThroughChangesCompactionAndARefresh(boolean vectors, boolean metadata) {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.everyMode(
            "t",
            "metadata_columns: %s, table_properties: {delta.enableChangeDataFeed: 'true', delta.enableDeletionVectors: '%s'}"
                .formatted(metadata, vectors))
        .run();
    Feed current = new Feed(lake, "SCD_TYPE_1/t");

    source.sql("UPDATE t SET v = 1 WHERE id = 1; DELETE t WHERE id = 2; INSERT t VALUES (101, 0)");
    rig.run();
    assertThat(current.last("id", "v"))
        .containsExactlyInAnyOrder(
            "update_preimage 1,0", "update_postimage 1,1", "delete 2,0", "insert 101,0");

    for (int id = 200; id < 209; id++) {
      source.sql("INSERT t VALUES (%s, 0)".formatted(id));
      rig.run();
    }
    assertThat(
            LongStream.rangeClosed(0, lake.table("SCD_TYPE_1/t").version())
                .mapToObj(current::actions))
        .anyMatch(
            actions -> actions.get(0).at("/commitInfo/operation").asText().equals("OPTIMIZE"));

    source.sql("UPDATE t SET v = 2 WHERE id = 3; DELETE t WHERE id = 4");
    rig.tiny(30).refresh("dbo.t");

    for (ScdType mode : ScdType.values()) {
      new Feed(lake, mode + "/t").assertReplays();
    }
    assertThat(rig.verify(false)).allMatch(VerifyResult::isRight);
  }

  @Test
  void aTableThatExistsGetsItAndARefreshShowsOnlyItsDifferences() {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.run();
    rig.configure(FEED).run();
    source.sql("UPDATE t SET v = 1 WHERE id = 1; DELETE t WHERE id = 2");

    rig.refresh("dbo.t");

    Feed feed = new Feed(lake, "dbo/t");
    assertThat(feed.last())
        .containsExactlyInAnyOrder("update_preimage 1,0", "update_postimage 1,1", "delete 2,0");
    feed.assertReplays();
  }

  @Test
  void aRefreshForANewColumnShowsTheRowsThatGetAValue() {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.configure(FEED + ", exclude_columns: [v]").run();
    source.sql("UPDATE t SET v = NULL WHERE id > 1");
    rig.run();

    rig.configure(FEED).run();

    rig.assertSame("t");
    assertThat(new Feed(lake, "dbo/t").last())
        .containsExactlyInAnyOrder("update_preimage 1,null", "update_postimage 1,0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRowThatComesAgainAsItWasIsNoChange(boolean vectors) {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.configure(
            "metadata_columns: true, soft_deletes: true, table_properties: {delta.enableChangeDataFeed: 'true', delta.enableDeletionVectors: '%s'}"
                .formatted(vectors))
        .run();
    List<String> before = lake.rows("dbo/t");
    source.sql("BEGIN TRAN; DELETE t WHERE id = 7; INSERT t VALUES (7, 0); COMMIT");

    rig.run();

    assertThat(lake.table("dbo/t").version()).isEqualTo(1);
    assertThat(new Feed(lake, "dbo/t").last()).isEmpty();
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void aTableWithNoKeyHasInsertsAndDeletes() {
    source.table("t", "id int, v int", ROWS, "INSERT t VALUES (1, 0), (1, 0)");
    rig.configure(FEED + ", allow_table_lock: true, metadata_columns: true").run();
    source.sql("DELETE TOP (2) t WHERE id = 1; UPDATE t SET v = 5 WHERE id = 2");
    rig.run();
    Feed feed = new Feed(lake, "dbo/t");
    assertThat(feed.last("id", "v"))
        .containsExactlyInAnyOrder("delete 1,0", "delete 1,0", "delete 2,0", "insert 2,5");

    source.sql("INSERT t VALUES (3, 0); DELETE t WHERE id = 4");
    rig.refresh("dbo.t");

    assertThat(feed.last("id", "v")).containsExactlyInAnyOrder("insert 3,0", "delete 4,0");
    feed.assertReplays();
  }

  @Test
  void stagedChangeFilesArePublishedOnceAfterACrash() {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.tiny(30).configure(FEED).run();
    source.sql("UPDATE t SET v = 1");
    source.capture();
    new Crash().before(Intercepted.commitOf("dbo/t")).run(rig);

    rig.run();

    Feed feed = new Feed(lake, "dbo/t");
    assertThat(feed.at(1)).hasSize(200);
    assertThat(feed.actions(1))
        .filteredOn(action -> action.has("cdc"))
        .hasSizeGreaterThan(1)
        .hasSize(rig.folder.resolve("lake/dbo/t/_change_data").toFile().list().length);
    feed.assertReplays();
  }

  @Test
  void changeFilesExpireWithTheirVersions() {
    source.table("t", "id int PRIMARY KEY, v int", ROWS);
    rig.configure(FEED).run();
    for (int value = 1; value <= 2; value++) {
      source.sql("UPDATE t SET v = %s WHERE id = 1".formatted(value));
      rig.run();
    }
    TableStore tables = new DeltaTableStore(lake.storage());
    File changes = rig.folder.resolve("lake/dbo/t/_change_data").toFile();

    tables.expire("dbo/t", 2, Instant.now().plus(Duration.ofDays(6)), new Cancellation());
    assertThat(changes.list()).hasSize(2);
    tables.expire("dbo/t", 1, Instant.now().plus(Duration.ofDays(9)), new Cancellation());

    assertThat(changes.list()).hasSize(1);
    assertThat(new Feed(lake, "dbo/t").at(2)).hasSize(2);
  }
}

package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.apply.Difference;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.HashKey;
import io.tailrace.core.rows.ValueHasher;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.testing.ByteSearch;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HashedColumnsTest extends RigTest {
  private static final String KEY = "a long secret";
  private static final String PLAIN_FILES =
      "table_properties: {" + ByteSearch.UNCOMPRESSED + ", delta.enableChangeDataFeed: 'true'}";

  @BeforeEach
  void giveKey() {
    rig.set("hash_key", KEY);
  }

  @Test
  void everyModeStoresHashesOfItsKeyAndItsValuesAndVerifies() {
    source.table(
        "t",
        "email varchar(40) PRIMARY KEY, pin int, note nvarchar(max), v int",
        "INSERT t VALUES ('ada@example.com', 1234, N'private note', 0), ('bob@example.com', NULL, NULL, 0), ('cyd@example.com', 1, NULL, 0)");
    rig.everyMode("t", "hash_columns: [email, 'p?n', 'NOT*'], " + PLAIN_FILES).run();
    source.apart(
        "UPDATE t SET v = 1",
        "DELETE t WHERE pin = 1",
        "UPDATE t SET email = 'eve@example.com' WHERE pin IS NULL");
    rig.run();

    assertThat(lake.rows("SCD_TYPE_1/t"))
        .containsExactlyInAnyOrder(
            String.join(",", hash("ada@example.com"), hash("1234"), hash("private note"), "1"),
            hash("eve@example.com") + ",null,null,1");
    assertThat(lake.rows("APPEND_ONLY/t", "note", "_operation"))
        .contains(hash("private note") + ",3");
    assertThat(rig.verify(false)).hasSize(3).allMatch(VerifyResult::isRight);
    for (String secret : List.of("@example.com", "private note", KEY)) {
      assertThat(ByteSearch.filesWith(folder.resolve("lake"), secret)).isEmpty();
    }
  }

  @Test
  void equalValuesJoinAcrossTablesAndTypes() {
    source.table("a", "id int PRIMARY KEY, who nvarchar(9)", "INSERT a VALUES (42, N'Åsa')");
    source.table("b", "id decimal(9,2), who varchar(9)", "INSERT b VALUES (42, 'Åsa')");
    source.table(
        "c",
        "at datetime2(7) PRIMARY KEY",
        "INSERT c VALUES ('2026-01-02 03:04:05.1000001'), ('2026-01-02 03:04:05.1000002')");
    rig.configure("hash_columns: ['*']").run();

    assertThat(lake.rows("dbo/a"))
        .containsExactly(hash("42") + "," + hash("Åsa"))
        .isEqualTo(lake.rows("dbo/b"));
    String time = hash("2026-01-02 03:04:05.1");
    assertThat(lake.rows("dbo/c"))
        .containsExactlyInAnyOrder(time + "," + hash("1"), time + "," + hash("2"));
  }

  @Test
  void aStagedSnapshotHoldsNoPlainBoundAndGoesOnFromThere() {
    source.table(
        "t",
        "email varchar(40) PRIMARY KEY",
        "INSERT t SELECT CONCAT(value, '@example.com') FROM GENERATE_SERIES(1, 200)");
    source.capture();
    rig.tiny(10).configure("hash_columns: [email], " + PLAIN_FILES);
    Cancellation stop = new Cancellation();
    rig.updater()
        .run(
            UpdateRequest.of(UpdateRequest.Cause.API_CALL),
            new UpdateListener() {
              @Override
              public void onProgress(List<TableReport> tables) {
                if (tables.stream().anyMatch(table -> table.snapshotRows() >= 50)) {
                  stop.cancel();
                }
              }
            },
            stop);

    assertThat(ByteSearch.filesWith(folder.resolve("lake"), "\"after\":[\"")).isNotEmpty();
    assertThat(ByteSearch.filesWith(folder.resolve("lake"), "@example.com")).isEmpty();
    assertThat(rig.run().rows()).isLessThanOrEqualTo(150);
    assertThat(lake.rows("dbo/t"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, 200)
                .mapToObj(number -> hash(number + "@example.com"))
                .toList());
  }

  @Test
  void verifyNamesADifferingKeyByItsHashAndRepairsIt() {
    source.table("t", "email varchar(40) PRIMARY KEY");
    rig.configure("hash_columns: [email]").run();
    source.apart("INSERT t VALUES ('ada@example.com')");

    assertThat(rig.verify(true).get(0).findings().orElseThrow().listed())
        .singleElement()
        .extracting(Difference::key)
        .isEqualTo(Map.of("email", hash("ada@example.com")));
    assertThat(lake.rows("dbo/t")).containsExactly(hash("ada@example.com"));
  }

  @Test
  void anotherKeyStopsTheTableUntilItIsSetBackAndNoPolicyRefreshesIt() {
    people();
    rig.configure("hash_columns: [email], auto_full_refresh_policy: {enabled: true}").run();
    source.apart("INSERT t VALUES (2, 'bob@example.com')");

    TailraceException error = rig.set("hash_key", "a wrong secret").stop("dbo.t");

    assertThat(error.code()).isEqualTo(ErrorCode.HASH_CHANGED);
    assertThat(error.getMessage()).contains("another hash_key").doesNotContain("secret");
    rig.set("hash_key", KEY).run();
    assertThat(lake.rows("dbo/t", "email"))
        .containsExactlyInAnyOrder(hash("ada@example.com"), hash("bob@example.com"));

    source.disable("t", "dbo_t");
    source.apart("DELETE t WHERE id = 2");
    source.enable("t", "");
    assertThat(rig.set("hash_key", "a wrong secret").stop("dbo.t").code())
        .isEqualTo(ErrorCode.CAPTURE_INSTANCE_REPLACED);
    assertThat(lake.rows("dbo/t", "email")).contains(hash("ada@example.com"));
  }

  @Test
  void aNewlyHashedColumnNeedsARefreshWhichSetsItsPlainHistoryApart() {
    people();
    rig.everyMode("t", "").run();
    source.apart("UPDATE t SET email = 'eve@example.com'");
    source.capture();
    rig.everyMode("t", "hash_columns: [email]");

    assertThat(rig.update().tables())
        .hasSize(3)
        .allMatch(table -> table.error().orElseThrow().code() == ErrorCode.HASH_CHANGED);
    rig.refresh("dbo.t");
    rig.run();

    assertThat(lake.rows("SCD_TYPE_1/t")).containsExactly("1," + hash("eve@example.com"));
    for (String table : List.of("SCD_TYPE_2/t", "APPEND_ONLY/t")) {
      assertThat(lake.rows(table, "email"))
          .filteredOn(value -> !value.equals("null"))
          .containsOnly(hash("ada@example.com"), hash("eve@example.com"));
      assertThat(lake.rows(table, "email__old1")).isSubsetOf("null", "ada@example.com");
    }
    assertThat(rig.warnings("COLUMN_STILL_STORED"))
        .isNotEmpty()
        .allMatch(text -> text.contains("plain values in email__old1"));
    assertThat(rig.verify(false)).allMatch(VerifyResult::isRight);
  }

  @Test
  void aLogKeepsTheHashesOfEachKeyAndThenPlainValuesInColumnsOfTheirOwn() {
    source.table("t", "id int PRIMARY KEY, pin int", "INSERT t VALUES (1, 7)");
    rig.configure("scd_type: APPEND_ONLY, hash_columns: [pin]").run();
    rig.set("hash_key", "another").refresh("dbo.t");
    rig.configure("scd_type: APPEND_ONLY");
    assertThat(rig.stop("dbo.t")).hasMessageContaining("no longer in hash_columns");
    rig.refresh("dbo.t");

    String second = new ValueHasher(new HashKey("another").newMac()).hash("7");
    assertThat(lake.rows("dbo/t", "pin__old1", "pin__old2", "pin"))
        .containsExactlyInAnyOrder(
            hash("7") + ",null,null", "null," + second + ",null", "null,null,7");
  }

  @Test
  void aHistoryWhoseKeyIsHashedAnewNeedsAnotherDestination() {
    people();
    rig.configure("scd_type: SCD_TYPE_2, hash_columns: [id]").run();

    UpdateReport report =
        rig.set("hash_key", "another").update(Rig.refreshOf("dbo.t"), new Cancellation());

    assertThat(Rig.table(report, "dbo.t").error().orElseThrow())
        .hasMessageContaining("new destination_table");
    assertThat(lake.rows("dbo/t", "id")).containsExactly(hash("1"));
  }

  @Test
  void aHashedColumnFollowsAWiderTypeOnlyIfItsTextStays() {
    source.table(
        "t", "id int PRIMARY KEY, n int, born date", "INSERT t VALUES (1, 5, '2000-01-02')");
    rig.configure("hash_columns: [n, born]").run();
    source.apart("ALTER TABLE t ALTER COLUMN n decimal(20,2)", "INSERT t VALUES (2, 5, NULL)");
    rig.run();
    assertThat(lake.rows("dbo/t", "n")).containsExactly(hash("5"), hash("5"));

    source.apart("ALTER TABLE t ALTER COLUMN born datetime2(0)", "DELETE t WHERE id = 2");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE);
  }

  @Test
  void aHashThatAnotherItemUndoesIsWarnedOfButAnExclusionThatItHashesIsNot() {
    source.table("t", "id int PRIMARY KEY, email int, ssn int");
    rig.objects(
            "{schema: {source_schema: dbo, destination_schema: raw, table_configuration: {hash_columns: [ssn]}}}",
            "{table: {source_table: dbo.t, table_configuration: {hash_columns: ['e*'], exclude_columns: ['s*']}}}")
        .run();

    assertThat(rig.warnings("COLUMN_EXPOSED"))
        .singleElement()
        .asString()
        .contains("hashes column email", "raw.t");
  }

  @Test
  void aSharedListMayNameWhatOnlySomeTablesHave() {
    people();
    source.table(
        "cards", "id int PRIMARY KEY, card_no int, card_cvc int", "INSERT cards VALUES (1, 2, 3)");
    source.capture();
    rig.configure("hash_columns: [email], exclude_columns: ['card_*']");

    Rig.converged(
        rig.update(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL,
                List.of("dbo.cards"),
                false,
                List.of(),
                Optional.empty(),
                false),
            new Cancellation()));
    rig.run();

    assertThat(lake.rows("dbo/cards")).containsExactly("1");
    assertThat(lake.rows("dbo/t")).containsExactly("1," + hash("ada@example.com"));
  }

  @Test
  void aNameThatNoTableHasStopsThemBeforeAnyRowIsRead() {
    people();
    source.sql("CREATE SCHEMA other", "CREATE TABLE other.t (emial int)");

    assertThat(rig.configure("hash_columns: [emial]").stop("dbo.t"))
        .hasMessageContaining("No table has a column emial");
    assertThat(rig.configure("exclude_columns: ['ssn*']").stop("dbo.t").code())
        .isEqualTo(ErrorCode.COLUMN_NOT_FOUND);
    assertThat(rig.check(Finding.Level.PROBLEM)).anyMatch(problem -> problem.contains("ssn*"));
    assertThat(
            rig.objects(
                    "{table: {source_table: dbo.t, table_configuration: {hash_columns: ['x*']}}}")
                .stop("dbo.t"))
        .hasMessageContaining("dbo.t has no column x*");
    assertThat(lake.has("dbo/t")).isFalse();
  }

  @Test
  void aColumnsOwnNameIsNoPattern() {
    source.table("t", "id int PRIMARY KEY, [paid?] int, paid2 int", "INSERT t VALUES (1, 2, 3)");
    rig.configure("exclude_columns: ['paid?']").run();

    assertThat(lake.rows("dbo/t")).containsExactly("1,3");
  }

  @Test
  void aListWithNoKeyIsRefusedByItsLine() {
    rig.set("hash_key", "").configure("hash_columns: [email]");

    assertThatThrownBy(rig::pipeline)
        .hasMessageContainingAll("hash_columns needs a secret", "hash_key");
  }

  private void people() {
    source.table(
        "t", "id int PRIMARY KEY, email varchar(40)", "INSERT t VALUES (1, 'ada@example.com')");
  }

  private static String hash(String text) {
    return new ValueHasher(new HashKey(KEY).newMac()).hash(text);
  }
}

package io.tailrace.pipeline.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.Difference;
import io.tailrace.core.apply.Findings;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyTest extends VerifyRig {
  private static final String ROWS = "INSERT dbo.t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')";

  @ParameterizedTest
  @CsvSource({
    "SCD_TYPE_1, PRIMARY KEY",
    "SCD_TYPE_2, PRIMARY KEY",
    "APPEND_ONLY, PRIMARY KEY",
    "SCD_TYPE_1, NULL",
    "APPEND_ONLY, NULL"
  })
  void onlyALostChangeIsADifference(String mode, String key) {
    source.table("t", "id int %s, v varchar(9)".formatted(key), ROWS);
    rig.configure("scd_type: " + mode).run();
    source.apart(
        "UPDATE dbo.t SET id = id + 1",
        "DELETE dbo.t WHERE id = 5",
        "INSERT dbo.t VALUES (1, 'n')");
    rig.run();
    assertThat(differences(atOnce(false))).as("applied").isEmpty();

    source.apart(
        "UPDATE dbo.t SET v = 'x' WHERE id = 1; INSERT dbo.t VALUES (7, NULL), (8, '')",
        "DELETE dbo.t WHERE id = 8");
    source.capture();
    assertThat(differences(atOnce(false))).as("captured").isEmpty();

    source.apart("UPDATE dbo.t SET v = 'y' WHERE id = 1");
    assertThat(differences(atOnce(false))).as("when capture does not come").isNotEmpty();
    VerifyResult waited = onceCapturePasses(false);
    assertThat(differences(waited)).as("in flight").isEmpty();
    assertThat(waited.findings().get().sourceRows()).isEqualTo(5);

    lose(
        "UPDATE dbo.t SET v = 'A' WHERE id = 2; DELETE dbo.t WHERE id = 3; INSERT dbo.t VALUES (9, 'z')");
    VerifyResult wrong = onceCapturePasses(false);
    assertThat(wrong.confirmed()).isTrue();
    assertThat(differences(wrong))
        .isEqualTo(
            key.equals("NULL")
                ? List.of(
                    "[2, A] MISSING []", "[2, a] EXTRA []", "[3, b] EXTRA []", "[9, z] MISSING []")
                : List.of("[2] CHANGED [v]", "[3] EXTRA []", "[9] MISSING []"));
  }

  @ParameterizedTest
  @CsvSource({"SCD_TYPE_1, PRIMARY KEY", "APPEND_ONLY, PRIMARY KEY", "APPEND_ONLY, NULL"})
  void manyRunsInTheServersOwnOrderAreMergedAhead(String mode, String key) {
    source.table(
        "t",
        "id uniqueidentifier %s, n int, v int".formatted(key),
        "INSERT dbo.t SELECT NEWID(), value, 0 FROM GENERATE_SERIES(1, 400)");
    rig.configure("scd_type: " + mode).run();
    for (int round = 0; round < 3; round++) {
      source.apart("UPDATE dbo.t SET v = v + 1 WHERE n % 4 = 0");
      rig.run();
    }
    source.apart(
        "UPDATE dbo.t SET v = v + 1 WHERE n % 2 = 0", "UPDATE dbo.t SET v = v + 1 WHERE n % 3 = 0");
    lose("DELETE dbo.t WHERE n = 77");

    rig.tiny(20);
    Findings found = atOnce(false).findings().orElseThrow();

    assertThat(found.sourceRows()).isEqualTo(399);
    assertThat(found.listed()).extracting(Difference::kind).containsExactly(Difference.Kind.EXTRA);
  }

  @ParameterizedTest
  @CsvSource({"ON", "OFF"})
  void writersAndUpdatesCauseNoDifference(String snapshotIsolation) {
    source.sql(
        "ALTER DATABASE %s SET ALLOW_SNAPSHOT_ISOLATION %s"
            .formatted(source.database, snapshotIsolation));
    source.table(
        "keyed",
        "id int PRIMARY KEY, v int",
        "INSERT dbo.keyed SELECT value, 0 FROM GENERATE_SERIES(1, 60)");
    source.table(
        "heap", "id int, v int", "INSERT dbo.heap SELECT value % 9, 0 FROM GENERATE_SERIES(1, 60)");
    String copy =
        "{table: {source_schema: dbo, source_table: %s, destination_table: %s, table_configuration: {scd_type: %s}}}";
    rig.objects(
        copy.formatted("keyed", "a", "SCD_TYPE_1"),
        copy.formatted("keyed", "b", "SCD_TYPE_2"),
        copy.formatted("keyed", "c", "APPEND_ONLY"),
        copy.formatted("heap", "d", "SCD_TYPE_1"),
        copy.formatted("heap", "e", "APPEND_ONLY"));
    rig.run();
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              Random random = new Random(7);
              for (int step = 0; !stop.get(); step++) {
                source.sql(
                    """
                    UPDATE dbo.keyed SET v = v + 1, id = CASE WHEN %2$s = 0 THEN -id ELSE id END WHERE ABS(id) = %1$s;
                    UPDATE TOP (1) dbo.heap SET v = %2$s WHERE id = %1$s %% 9;
                    WAITFOR DELAY '00:00:00.005'"""
                        .formatted(random.nextInt(60), random.nextInt(3)));
                if (step % 40 == 39) {
                  source.capture();
                }
              }
            },
            work -> new Thread(work).start());
    try {
      List<VerifyResult> verdicts =
          verify(
              false,
              Duration.ofMinutes(1),
              stage -> {
                if (stage.equals("Comparing dbo.b.")) {
                  assertThat(rig.update().error()).isEmpty();
                }
              });
      assertThat(verdicts).hasSize(5).allSatisfy(one -> assertThat(differences(one)).isEmpty());
    } finally {
      stop.set(true);
      writer.join();
    }
  }

  @Test
  void changesThatTheSnapshotOfATableWithNoKeyHoldsAreNotCountedTwice() {
    source.table("t", "id int, v varchar(9)", ROWS);
    source.capture();
    source.apart(ROWS, "SELECT 1");
    Rig.converged(rig.update());
    source.capture();

    assertThat(differences(atOnce(false))).isEmpty();
  }

  @Test
  void aLogIsReplayedFromItsLastSnapshotEvenIfThatIsEmpty() {
    source.table(
        "t", "id int, v varchar(9), note text", "INSERT dbo.t VALUES (1, 'a', 'x'), (2, 'b', 'y')");
    rig.configure("scd_type: APPEND_ONLY").run();
    source.apart("DELETE dbo.t WHERE id = 1");
    rig.run();
    assertThat(differences(atOnce(false))).as("a delete carries no text").isEmpty();

    lose("UPDATE dbo.t SET v = 'c'");
    rig.refresh("dbo.t");
    assertThat(differences(atOnce(false))).isEmpty();

    lose("DELETE dbo.t");
    rig.refresh("dbo.t");
    assertThat(differences(atOnce(false))).isEmpty();
  }

  @Test
  void droppedAndExcludedColumnsAreNotCompared() {
    source.table("t", "id int PRIMARY KEY, old int, secret int", "INSERT dbo.t VALUES (1, 1, 1)");
    rig.configure("exclude_columns: [secret]").run();
    source.apart("ALTER TABLE dbo.t DROP COLUMN old");
    source.capture();
    assertThat(atOnce(false).error().orElseThrow().code()).isEqualTo(ErrorCode.TABLE_NOT_READY);

    rig.run();
    lose("UPDATE dbo.t SET secret = 2");

    assertThat(differences(atOnce(false))).isEmpty();
  }

  @Test
  void aTableThatCannotBeComparedLeavesTheOthersTheirVerdicts() {
    source.table("purged", "id int PRIMARY KEY");
    source.table("t", "id int PRIMARY KEY");
    loadAndSettle();
    source.apart("INSERT dbo.purged VALUES (1)", "INSERT dbo.purged VALUES (2)");
    source.capture();
    source.cleanUp("dbo_purged", source.head());
    source.table("unloaded", "id int PRIMARY KEY");
    source.capture();

    assertThat(verify(false, Duration.ZERO, unused -> {}))
        .extracting(
            one -> one.state() + " " + one.error().map(TailraceException::code).orElse(null))
        .containsExactly("UNVERIFIED CHANGES_PURGED", "SAME null", "UNVERIFIED TABLE_NOT_READY");
  }

  @Test
  void itCountsEveryDifferenceListsAThousandAndWritesNothing() {
    source.table("t", "id int PRIMARY KEY");
    rig.run();
    lose("INSERT dbo.t SELECT value FROM GENERATE_SERIES(1, 1200)");
    List<String> calls = new CopyOnWriteArrayList<>();
    rig.storage(
        Intercepted.by(
            (call, proceed) -> {
              calls.add(call);
              return proceed.call();
            }));

    Findings found = atOnce(false).findings().orElseThrow();

    assertThat(found.differences()).isEqualTo(1200);
    assertThat(found.listed()).hasSize(1000);
    assertThat(calls).isNotEmpty().allMatch(call -> call.matches("(find|read|list|open) .*"));
  }
}

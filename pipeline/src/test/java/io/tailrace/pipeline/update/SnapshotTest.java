package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.ScdType;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.testing.Crash;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.simulator.Fault;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The hand-over from a snapshot to the changes, and tables whose key is unusual or missing. */
class SnapshotTest extends ModesTest {
  private static final String ALLOW_SNAPSHOTS =
      "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON";

  @ParameterizedTest
  @EnumSource
  void theSnapshotAndLaggingChangesOverlap(ScdType mode) throws Exception {
    useMode(mode);
    source.table("meter", "id int PRIMARY KEY, v int", "INSERT meter VALUES (7, 1), (8, 1)");
    source.capture();
    source.apart(
        "INSERT meter VALUES (1, 5)",
        "UPDATE meter SET v = 6 WHERE id IN (1, 7)",
        "DELETE meter WHERE id = 8");
    try (Connection other = source.connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN TRAN; INSERT meter VALUES (2, 9)");
      CompletableFuture<UpdateReport> update = CompletableFuture.supplyAsync(rig::update);
      statement.execute("WAITFOR DELAY '00:00:00.500'; ROLLBACK");
      assertThat(Rig.table(Rig.converged(update.join()), "dbo.meter").state())
          .isEqualTo(TableReport.State.SETTLING);
    }

    rig.run();

    assertThat(current("meter", "id", "v")).containsExactly("1,6", "7,6");
    assertThat(lake.rowsAt("dbo/meter", 0, "id")).doesNotContain("2");
    if (mode == ScdType.SCD_TYPE_2) {
      assertThat(history("meter", "id", "v")).containsExactly("7,1", "8,1", "1,5", "1,6*", "7,6*");
    }
    source.apart("INSERT meter VALUES (3, 3)");
    assertThat(Rig.table(rig.run(), "dbo.meter").state()).isEqualTo(TableReport.State.CURRENT);
  }

  @ParameterizedTest
  @EnumSource
  void aKillBeforeTheCommitDoesNotCountAsASnapshot(ScdType mode) {
    useMode(mode);
    source.table(
        "crate", "id int PRIMARY KEY", "INSERT crate SELECT value FROM GENERATE_SERIES(1, 500)");
    source.capture();
    new Crash().before(Intercepted.commitOf("dbo/crate")).run(rig);
    assertThat(lake.has("dbo/crate")).isFalse();
    source.table(
        "drum", "id int PRIMARY KEY", "INSERT drum SELECT value FROM GENERATE_SERIES(1, 7)");

    rig.run();

    assertThat(lake.rows("dbo/crate", "id")).hasSize(500).doesNotHaveDuplicates();
    assertThat(lake.rows("dbo/drum", "id")).hasSize(7).doesNotHaveDuplicates();
    source.table("third", "id int PRIMARY KEY", "INSERT third VALUES (1)");
    assertThat(rig.run().rows()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"SCD_TYPE_1,true", "SCD_TYPE_1,false", "SCD_TYPE_2,false", "APPEND_ONLY,false"})
  void writersKeepWritingBetweenChunksWhileCaptureLags(ScdType mode, boolean snapshotIsolation) {
    useMode(mode);
    rig.tiny(7);
    source.sql(snapshotIsolation ? ALLOW_SNAPSHOTS : "");
    source.table(
        "t",
        "id int PRIMARY KEY, v int",
        "INSERT t SELECT 2 * value, 0 FROM GENERATE_SERIES(1, 50)");
    source.capture();
    Random random = new Random(5);
    AtomicInteger writes = new AtomicInteger();
    source
        .simulator()
        .onRequest(
            request -> {
              if (request.sql().contains(CHUNK_READ)) {
                synchronized (random) {
                  source.sql(
                      "UPDATE t SET v = %d WHERE id %% 10 = %d"
                          .formatted(writes.incrementAndGet(), 2 * random.nextInt(5)),
                      "UPDATE t SET id = 101 - id WHERE id = %d AND id %% 2 = 0"
                          .formatted(2 * random.nextInt(50)));
                  if (random.nextInt(4) == 0) {
                    source.capture();
                  }
                }
              }
              return Fault.none();
            });

    Rig.converged(rig.update());
    rig.run();

    assertThat(writes).hasValueGreaterThan(6);
    assertThat(current("t", "id", "v"))
        .containsExactlyInAnyOrderElementsOf(source.rows("SELECT * FROM t"));
    if (mode == ScdType.SCD_TYPE_2) {
      assertThat(history("t", "id", "v").stream().limit(50).map(row -> row.replace("*", "")))
          .as("history starts with the rows as they were at the snapshot's LSN")
          .containsExactlyInAnyOrderElementsOf(
              IntStream.rangeClosed(1, 50).mapToObj(i -> 2 * i + ",0").toList());
    }
  }

  @Test
  void aSnapshotThatWaitsForALockHoldsUpNoOtherTable() throws Exception {
    source.table("busy", "id int PRIMARY KEY");
    source.table("locked", "id int PRIMARY KEY", "INSERT locked VALUES (1)");
    source.capture();
    try (Connection other = source.connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN TRAN; UPDATE locked SET id = 2");
      CompletableFuture<UpdateReport> update = CompletableFuture.supplyAsync(rig::update);

      awaitEvent("operation_progress", update);
      source.apart("INSERT busy VALUES (1)");
      source.capture();
      awaitEvent("flow_progress", update);

      assertThat(lake.rows("dbo/busy")).containsExactly("1");
      assertThat(lake.has("dbo/locked")).isFalse();
      statement.execute("ROLLBACK");
      Rig.converged(update.join());
    }
    rig.assertSame("locked");
  }

  private void awaitEvent(String type, CompletableFuture<UpdateReport> update) {
    while (rig.messages(type).isEmpty() && !update.isDone()) {
      source.sql("WAITFOR DELAY '00:00:00.020'");
    }
  }

  @Test
  void identicalRowsAreCounted() {
    rig.objects(
        "{table: {source_schema: dbo, source_table: tally}}",
        "{table: {source_schema: dbo, source_table: tally, destination_table: log, table_configuration: {scd_type: APPEND_ONLY}}}");
    source.table(
        "tally", "gate int, note varchar(5)", "INSERT tally VALUES (1, 'x'), (1, 'x'), (1, 'x')");
    rig.run();

    source.apart("DELETE TOP (1) FROM tally", "UPDATE TOP (1) tally SET note = 'y'");
    rig.run();

    assertThat(lake.rows("dbo/tally")).containsExactlyInAnyOrder("1,x", "1,y");
    assertThat(lake.rows("dbo/log", "_operation", "note"))
        .containsExactlyInAnyOrder("0,x", "0,x", "0,x", "1,x", "3,x", "4,y");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFenceOrALockTellsWhichChangesAKeylessSnapshotHolds(boolean fence) {
    source.sql(fence ? ALLOW_SNAPSHOTS : "");
    rig.configure("allow_table_lock: " + !fence);
    source.table("bag", "v int");
    source.capture();
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; writing.get() && i < 5000; i++) {
                source.sql(
                    "INSERT bag VALUES (1), (1); DELETE TOP (1) FROM bag; WAITFOR DELAY '00:00:00.003'");
              }
            });
    source.sql("INSERT bag VALUES (1)");

    UpdateReport report = rig.update();
    source.sql("INSERT bag VALUES (1)");
    writing.set(false);
    writer.join();

    Rig.converged(report);
    assertThat(lake.rows("dbo/bag")).isNotEmpty();
    rig.run();
    rig.assertSame("bag");
  }

  @Test
  void aKeylessTableThatChangesDuringAnUnfencedScanStopsAndNamesTheCures() {
    source.table("bag", "v int");
    rig.once(
        CHUNK_READ,
        () ->
            Fault.beforeStatement(
                statement -> {
                  if (statement.contains("READCOMMITTEDLOCK")) {
                    source.sql("INSERT bag VALUES (1)");
                    source.capture();
                  }
                }));

    TailraceException stop = rig.stop("dbo.bag");

    assertThat(stop.code()).isEqualTo(ErrorCode.SNAPSHOT_NOT_EXACT);
    assertThat(stop).hasMessageContainingAll("ALLOW_SNAPSHOT_ISOLATION", "allow_table_lock: true");
    assertThat(lake.has("dbo/bag")).isFalse();
  }

  @Test
  void modesThatCannotMatchKeylessRowsRefuseThem() {
    source.table("bag", "v int, body text");

    assertThat(rig.stop("dbo.bag")).hasMessageContainingAll("text column body", "primary_keys");
    useMode(ScdType.SCD_TYPE_2);
    assertThat(rig.stop("dbo.bag")).hasMessageContaining("has no key");
    assertThat(folder.resolve("lake/dbo")).doesNotExist();
  }

  @ParameterizedTest
  @EnumSource
  void theKeyIsNotThePrimaryKey(ScdType mode) {
    useMode(mode);
    rig.objects(
        "{schema: {source_schema: dbo, table_configuration: {scd_type: " + mode + "}}}",
        "{table: {source_schema: dbo, source_table: badge, table_configuration: {primary_keys: [serial], scd_type: "
            + mode
            + "}}}");
    source.table(
        "locker",
        "zone int NOT NULL, code int NOT NULL",
        "CREATE UNIQUE INDEX a_filtered ON locker (zone) WHERE zone > 5",
        "CREATE UNIQUE INDEX by_code ON locker (code) INCLUDE (zone)",
        "INSERT locker VALUES (1, 7)");
    source.table(
        "badge", "id int PRIMARY KEY, serial int NOT NULL", "INSERT badge VALUES (1, 100)");
    rig.run();

    source.apart(
        "UPDATE locker SET zone = 2",
        "UPDATE locker SET code = 8",
        "UPDATE badge SET serial = 200");
    rig.run();

    assertThat(lake.state("dbo/locker").layout().keyNames()).containsExactly("code");
    assertThat(current("locker", "code", "zone")).containsExactly("8,2");
    assertThat(current("badge", "serial", "id")).containsExactly("200,1");
  }

  @Test
  void aConfiguredKeyThatIsNotUniqueIsRefusedInTheSnapshotAndInTheChanges() {
    rig.configure("primary_keys: [k]");
    source.table("t", "k int, v int", "INSERT t VALUES (1, 1), (1, 2)");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.KEY_NOT_UNIQUE);
    assertThat(lake.has("dbo/t")).isFalse();
    source.sql("UPDATE t SET k = NULL WHERE v = 2");
    rig.run();

    source.apart("BEGIN TRAN; INSERT t VALUES (1, 8); DELETE t WHERE v = 8; COMMIT");
    rig.run();
    rig.assertSame("t");
    source.apart("INSERT t VALUES (1, 3)");

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.KEY_NOT_UNIQUE);
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,1", "null,2");
    source.sql("DELETE t WHERE v = 1");
    rig.refresh("dbo.t");
    rig.assertSame("t");
  }
}

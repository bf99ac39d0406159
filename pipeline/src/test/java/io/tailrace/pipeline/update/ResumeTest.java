package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.state.LakeTable;
import io.tailrace.pipeline.testing.Crash;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.simulator.Fault;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Staged work meets a source, a pipeline file or a database that has changed since. */
class ResumeTest extends ModesTest {
  private static final UpdateRequest PLAIN = UpdateRequest.of(UpdateRequest.Cause.API_CALL);

  @Test
  void aSnapshotStartsOverWhenItsChunksWouldBeCutByAnotherKey() {
    source.table(
        "t",
        "id int PRIMARY KEY NONCLUSTERED, code int NOT NULL, INDEX by_id CLUSTERED (id)",
        "INSERT t SELECT value, 51 - value FROM GENERATE_SERIES(1, 50)");
    cancelAtChunk(4, PLAIN);
    assertThat(rig.messages("operation_progress")).singleElement().asString().contains("staged");
    source.sql("DROP INDEX by_id ON t", "CREATE UNIQUE CLUSTERED INDEX by_code ON t (code)");
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void stagedFilesAreWrittenAgainWhenColumnMappingIsTurnedOn() {
    rig.tiny(50);
    source.table(
        "t",
        "id int PRIMARY KEY, v int",
        "INSERT t SELECT value, value FROM GENERATE_SERIES(1, 300)");
    source.capture();
    new Crash().before(Intercepted.commitOf("dbo/t")).run(rig);
    rig.configure("table_properties: {delta.columnMapping.mode: name}");
    rig.run();
    rig.assertSame("t");
  }

  /** As after a holder that lost its lease had begun to clear the staging. */
  @Test
  void workWhoseStagedDataFileIsGoneIsDoneAgain() throws IOException {
    rig.tiny(50);
    source.table(
        "t",
        "id int PRIMARY KEY, v int",
        "INSERT t SELECT value, value FROM GENERATE_SERIES(1, 300)");
    source.capture();
    new Crash().before(Intercepted.commitOf("dbo/t")).run(rig);
    lake.storage().delete("dbo/t");
    lake.storage()
        .delete(
            lake.storage().list("_tailrace/test/staging/dbo.t").stream()
                .map(Storage.Entry::path)
                .filter(path -> path.endsWith(".parquet"))
                .findFirst()
                .orElseThrow());

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.STATE_DAMAGED);
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void anUnfinishedSnapshotWhoseStagedRunIsGoneStartsOver() throws IOException {
    source.table("t", "id int PRIMARY KEY", "INSERT t SELECT value FROM GENERATE_SERIES(1, 50)");
    cancelAtChunk(4, PLAIN);
    for (Storage.Entry file : lake.storage().list("_tailrace/test/staging/dbo.t")) {
      if (file.path().endsWith(".run")) {
        lake.storage().delete(file.path());
      }
    }

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.STATE_DAMAGED);
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void aStagedSnapshotOfAnotherSourceTableIsDiscarded() {
    rig.objects("{table: {source_schema: dbo, source_table: a, destination_table: d}}");
    source.table("a", "id int PRIMARY KEY", "INSERT a SELECT value FROM GENERATE_SERIES(1, 50)");
    source.table("b", "id int PRIMARY KEY", "INSERT b VALUES (100)");
    cancelAtChunk(4, PLAIN);
    rig.objects("{table: {source_schema: dbo, source_table: b, destination_table: d}}");
    rig.run();
    assertThat(lake.rows("dbo/d")).containsExactly("100");
  }

  @Test
  void aStagedSnapshotIsDiscardedAfterARestore() {
    source.table(
        "t", "id int PRIMARY KEY, v int", "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 50)");
    source.apart("INSERT t VALUES (51, 0)");
    source.capture();
    backUp();
    source.apart("UPDATE t SET v = 1");
    cancelAtChunk(4, PLAIN, false);
    restore();
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void aRestoreDuringAnUpdateIsSeenByATableThatIsSettling() {
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1)");
    source.apart("INSERT t VALUES (5)");
    source.capture();
    backUp();
    source.apart("INSERT t VALUES (2)");
    AtomicBoolean restored = new AtomicBoolean();
    UpdateListener restorer =
        new UpdateListener() {
          @Override
          public void onProgress(List<TableReport> tables) {
            if (tables.get(0).version().isPresent() && !restored.getAndSet(true)) {
              restore();
              source.apart("INSERT t VALUES (3)");
              source.capture();
            }
          }
        };
    rig.set("smart_closure", "{min_runtime: 30s}");
    UpdateReport report = rig.updater().run(PLAIN, restorer, new Cancellation());
    assertThat(report.error().orElseThrow()).hasMessageContaining("restored");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.DATABASE_RESTORED);
  }

  @Test
  void aColumnThatReusesAnIdAfterARestoreIsNotTakenForTheLostOne() {
    rig.configure("scd_type: APPEND_ONLY");
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1)");
    source.capture();
    backUp();
    source.sql("ALTER TABLE t ADD lost int", "UPDATE t SET lost = 5");
    source.enable("t", "@capture_instance = N't_lost'");
    rig.run();
    restore();
    source.sql("ALTER TABLE t ADD other int", "UPDATE t SET other = 7");
    source.enable("t", "@capture_instance = N't_other'");

    rig.refresh("dbo.t");

    assertThat(lake.rows("dbo/t", "lost", "other")).containsExactlyInAnyOrder("5,null", "null,7");
  }

  @Test
  void changesFromBeforeADropKeepTheColumnInARefreshAfterARestore() {
    rig.configure("scd_type: APPEND_ONLY");
    source.table("t", "id int PRIMARY KEY, v int");
    source.capture();
    backUp();
    source.apart("INSERT t VALUES (1, 1)");
    rig.run();
    restore();
    source.apart("INSERT t VALUES (2, 2)", "ALTER TABLE t DROP COLUMN v");

    rig.update(Rig.refreshOf("dbo.t"), new Cancellation());
    rig.run();

    assertThat(lake.rows("dbo/t", "id", "v", "_operation")).contains("2,2,2");
  }

  @Test
  void aCutFromBeforeARestoreIsForgotten() {
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1)");
    rig.run();
    source.apart("INSERT t VALUES (5)");
    rig.run();
    backUp();
    source.apart("INSERT t VALUES (2)");
    rig.run();
    restore();
    Rig.converged(rig.update(Rig.refreshOf("dbo.t"), new Cancellation()));
    assertThat(LakeTable.all(rig.pipeline(), lake.storage()).get(0).versionAtCut()).isEmpty();
  }

  @Test
  void aKillJustAfterTheCommitOfARefreshDoesNotRepeatIt() {
    useMode(ScdType.APPEND_ONLY);
    source.table("t", "id int PRIMARY KEY", "INSERT t SELECT value FROM GENERATE_SERIES(1, 30)");
    rig.run();
    source.apart("INSERT t VALUES (31)");
    rig.run();
    cancelAtChunk(2, Rig.refreshOf("dbo.t"));
    new Crash().after(Intercepted.commitOf("dbo/t")).run(rig);
    rig.run();
    assertThat(lake.rows("dbo/t", "_operation", "id")).filteredOn("0,1"::equals).hasSize(2);
  }

  private void cancelAtChunk(int number, UpdateRequest request) {
    cancelAtChunk(number, request, true);
  }

  private void cancelAtChunk(int number, UpdateRequest request, boolean captureFirst) {
    if (captureFirst) {
      source.capture();
    }
    Cancellation stop = new Cancellation();
    AtomicInteger reads = new AtomicInteger();
    source
        .simulator()
        .onRequest(
            sent -> {
              if (sent.sql().contains(CHUNK_READ) && reads.incrementAndGet() == number) {
                stop.cancel();
              }
              return Fault.none();
            });
    assertThat(rig.tiny(7).update(request, stop).state()).isEqualTo(UpdateReport.State.CANCELED);
  }

  private void backUp() {
    source.simulator();
    source.sql("BACKUP DATABASE " + source.database + " TO DISK = 'resume.bak' WITH INIT");
  }

  private void restore() {
    source.sql(
        "USE master",
        "ALTER DATABASE " + source.database + " SET SINGLE_USER WITH ROLLBACK IMMEDIATE",
        "RESTORE DATABASE " + source.database + " FROM DISK = 'resume.bak' WITH REPLACE, KEEP_CDC",
        "ALTER DATABASE " + source.database + " SET MULTI_USER",
        "USE " + source.database);
  }
}

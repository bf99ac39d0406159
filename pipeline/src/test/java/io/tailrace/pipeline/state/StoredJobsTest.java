package io.tailrace.pipeline.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.staging.StagingStore;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.update.UpdateReport;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Carries on from jobs that the release of format 1 staged. Each table is named for the stage in
 * which that release was killed. The stored lake never changes.
 */
class StoredJobsTest extends RigTest {
  private static final Instant START = Instant.parse("2026-03-01T12:00:00Z");
  private static final List<String> TABLES =
      List.of("reading", "passing", "finding", "deleting", "writing", "merged");

  private final ManualClock serverClock = new ManualClock(START);

  /** The source is not stored: on this clock, the same statements give the same log. */
  private void playPast() throws Exception {
    reopen("", server -> server.clock(serverClock.forServer()));
    rig.clock(new ManualClock(START))
        .tiny(20)
        .objects(
            "{schema: {source_schema: dbo}}",
            "{table: {source_schema: dbo, source_table: deleting, table_configuration: {table_properties: {delta.enableDeletionVectors: 'true'}}}}");
    for (String table : TABLES) {
      source.table(
          table,
          "id int PRIMARY KEY, v int",
          "INSERT %s SELECT value, 0 FROM GENERATE_SERIES(1, 400)".formatted(table));
    }
    commit("UPDATE reading SET v = 1 WHERE id = 1");
    for (String table : TABLES) {
      // Each statement spans all keys, so that the runs overlap.
      for (int part = 0; part < (table.equals("passing") ? 12 : 3); part++) {
        commit(
            "UPDATE %1$s SET v = v + 1 WHERE id %% 29 = %2$s; DELETE %1$s WHERE id = 7 * %2$s"
                .formatted(table, part));
      }
    }
  }

  private void commit(String statements) {
    serverClock.advance(Duration.ofSeconds(10));
    source.sql(statements);
    source.capture();
  }

  @Test
  void eachJobGoesOnFromItsStage() throws Exception {
    playPast();
    try (FileSystem zip =
        FileSystems.newFileSystem(Path.of("src/test/resources/jobs-format-1.zip"))) {
      StoredLakeTest.copyTree(zip.getPath("/"), rig.folder.resolve("lake"));
    }
    Map<String, Job> staged = new HashMap<>();
    for (String table : TABLES) {
      staged.put(
          table,
          new StagingStore(lake.storage())
              .load("_tailrace/test/staging/dbo." + table)
              .orElseThrow());
    }

    UpdateReport report = Rig.converged(rig.update());

    TABLES.forEach(rig::assertSame);
    assertThat(report.rows())
        .as("only the unfinished read goes on")
        .isPositive()
        .isEqualTo(Rig.table(report, "dbo.reading").rows());
    for (String table : List.of("writing", "merged")) {
      assertThat(staged.get(table).stagedFiles()).isNotEmpty();
      assertThat(lake.table("dbo/" + table).files())
          .extracting(DataFile::uri)
          .containsAll(staged.get(table).stagedFiles().stream().map(DataFile::uri).toList());
    }
    assertThat(lake.table("dbo/deleting").files()).anyMatch(file -> file.deletionVector() != null);
  }
}

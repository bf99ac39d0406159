package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.spi.DataFile;
import io.tailrace.pipeline.check.Checks;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.state.LakeTable;
import io.tailrace.pipeline.status.Statuses;
import io.tailrace.pipeline.status.TableStatus;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.verify.Verifier;
import io.tailrace.pipeline.verify.VerifyRequest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables whose rows another program has changed, or whose files are damaged. */
class ModifiedTableTest extends ModesTest {
  @ParameterizedTest
  @EnumSource
  void anIdleTableStopsAloneAndLeavesTheCutUntilARefresh(ScdType mode) throws IOException {
    useMode(mode);
    source.table("other", "id int PRIMARY KEY");
    loadTwoVersions();
    deleteAllAsAnotherProgram();
    source.sql("INSERT other VALUES (1)");

    assertThat(status().error().orElseThrow().code()).isEqualTo(ErrorCode.TABLE_MODIFIED);
    assertThat(Checks.run(rig.pipeline(), rig.environment(), new Cancellation()))
        .filteredOn(finding -> finding.level() == Finding.Level.PROBLEM)
        .extracting(finding -> finding.code().orElseThrow())
        .containsExactly("TABLE_MODIFIED");
    assertThat(rig.stop("dbo.t"))
        .hasFieldOrPropertyWithValue("code", ErrorCode.TABLE_MODIFIED)
        .hasMessageContainingAll(
            "dbo.t", "version 2 (DELETE)", "--full-refresh=dbo.t", "VERSION AS OF 1");
    assertThat(inCut()).containsExactly("dbo.other");

    source.apart("UPDATE t SET v = 5 WHERE id = 1");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.TABLE_MODIFIED);
    rig.refresh("dbo.t");
    assertThat(current("t", "id", "v")).containsExactly("1,5", "2,1");
    assertThat(status().error()).isEmpty();
  }

  @Test
  void aTableThatIsLeftOutOfTheUpdateLeavesTheCutToo() throws IOException {
    source.table("other", "id int PRIMARY KEY");
    loadTwoVersions();
    deleteAllAsAnotherProgram();

    rig.update(
        new UpdateRequest(
            UpdateRequest.Cause.API_CALL,
            List.of("dbo.other"),
            false,
            List.of(),
            Optional.empty(),
            false),
        new Cancellation());

    assertThat(inCut()).containsExactly("dbo.other");
  }

  @Test
  void theAutomaticRefreshKeepsTheVersionsThatWereWaiting() throws IOException {
    rig.configure("scd_type: SCD_TYPE_2, auto_full_refresh_policy: {enabled: true}");
    loadTwoVersions();
    deleteAllAsAnotherProgram();
    source.apart("UPDATE t SET v = 2 WHERE id = 2", "UPDATE t SET v = 3 WHERE id = 2");

    rig.run();

    assertThat(history("t", "id", "v")).containsExactly("1,0*", "2,1", "2,2", "2,3*");
  }

  @Test
  void aChangeJustBeforeACommitStopsThatCommit() {
    loadTwoVersions();
    source.apart("INSERT t VALUES (3, 0)");
    AtomicBoolean done = new AtomicBoolean();
    rig.storage(
        Intercepted.by(
            (call, proceed) -> {
              if (Intercepted.commitOf("dbo/t").test(call) && !done.getAndSet(true)) {
                deleteAllAsAnotherProgram();
              }
              return proceed.call();
            }));

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.TABLE_MODIFIED);
    assertThat(lake.rows("dbo/t")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"SCD_TYPE_1,false", "SCD_TYPE_1,true", "SCD_TYPE_2,false", "SCD_TYPE_2,true"})
  void aRepairCuresItEvenIfNoRowDiffers(ScdType mode, boolean sameRows) throws IOException {
    useMode(mode);
    loadTwoVersions();
    DataFile file = lake.table("dbo/t").files().get(0);
    deleteAllAsAnotherProgram();
    if (sameRows) {
      lake.storage().copy("dbo/t/" + file.path(), "dbo/t/theirs.parquet");
      commit(
          "WRITE",
          "{\"add\":{\"path\":\"theirs.parquet\",\"size\":%d,\"modificationTime\":0,\"partitionValues\":{},\"dataChange\":true}}\n"
              .formatted(file.sizeBytes()));
    }
    source.apart("INSERT t VALUES (3, 0)");
    rig.stop("dbo.t");

    assertThat(verify(false).state())
        .isEqualTo(sameRows ? VerifyResult.State.SAME : VerifyResult.State.DIFFERENT);
    assertThat(verify(true).state()).isEqualTo(VerifyResult.State.REPAIRED);

    assertThat(status().error()).isEmpty();
    rig.run();
    assertThat(current("t", "id", "v")).containsExactly("1,0", "2,1", "3,0");
  }

  @Test
  void aComparisonOfKeysDoesNotPassForARefresh() throws IOException {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, rv rowversion)",
        "INSERT t (id) SELECT value FROM GENERATE_SERIES(1, 200)");
    rig.tiny(1000)
        .objects(
            "{table: {source_table: dbo.t, table_configuration: {query_based_connector_config: {cursor_columns: [rv], hard_deletion_sync_min_interval_in_seconds: 0}}}}")
        .run();
    String removal =
        "{\"remove\":{\"path\":\"%s\",\"dataChange\":true}}\n"
            .formatted(lake.table("dbo/t").files().get(0).uri());
    source.sql("DELETE t WHERE id IN (1, 100, 200)");
    rig.once(
        "FROM [dbo].[t] AS c",
        () -> {
          try {
            commit("DELETE", removal);
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
          return Fault.none();
        });

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.TABLE_MODIFIED);
  }

  @Test
  void theSettingMakesItAWarning() throws IOException {
    rig.configure("allow_foreign_changes: true");
    loadTwoVersions();
    deleteAllAsAnotherProgram();
    assertThat(status().error()).isEmpty();
    source.apart("UPDATE t SET v = 5 WHERE id = 1");

    rig.run();

    assertThat(rig.messages("warning")).singleElement().asString().contains("dbo.t", "(DELETE)");
    assertThat(lake.rows("dbo/t")).containsExactly("1,5");
  }

  @Test
  void aCommitThatHasLostItsLastLineStopsTheTableWhateverTheSetting() throws IOException {
    rig.configure("allow_foreign_changes: true");
    loadTwoVersions();
    Path commit = lastCommit("dbo/t");
    Files.writeString(commit, Files.readString(commit).replaceFirst("[^\n]*\n$", ""));

    assertThat(rig.stop("dbo.t"))
        .hasFieldOrPropertyWithValue("code", ErrorCode.TABLE_MODIFIED)
        .hasMessageContainingAll(commit.toString(), "--full-refresh=dbo.t");

    rig.refresh("dbo.t");
    rig.assertSame("t");
  }

  @Test
  void aRefreshGoesOnFromBeforeACommitThatIsCutOffAndLosesNoHistory() throws IOException {
    useMode(ScdType.SCD_TYPE_2);
    loadTwoVersions();
    Path commit = lastCommit("dbo/t");
    halve(commit);

    assertThat(rig.stop("dbo.t")).hasMessageContainingAll(commit.toString(), "full refresh");

    rig.refresh("dbo.t");
    assertThat(history("t", "id", "v")).containsExactly("1,0*", "2,0", "2,1*");
  }

  @ParameterizedTest
  @CsvSource({".parquet,true", ".parquet,false", ".bin,true", ".bin,false"})
  void aRefreshMendsALostOrDamagedFile(String suffix, boolean lost) throws IOException {
    rig.configure("table_properties: {delta.enableDeletionVectors: 'true'}");
    source.table("t", "id int PRIMARY KEY", "INSERT t SELECT value FROM GENERATE_SERIES(1, 20)");
    rig.run();
    source.apart("DELETE t WHERE id = 1");
    rig.run();
    Path file;
    try (Stream<Path> files = Files.list(folder.resolve("lake/dbo/t"))) {
      file = files.filter(path -> path.toString().endsWith(suffix)).findAny().orElseThrow();
    }
    if (lost) {
      Files.delete(file);
    } else {
      halve(file);
    }
    source.apart("DELETE t WHERE id = 2");

    assertThat(rig.stop("dbo.t"))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED)
        .hasMessageContainingAll(file.toString(), "full refresh")
        .hasMessageNotContaining("free space");

    rig.refresh("dbo.t");
    rig.assertSame("t");
  }

  @Test
  void aFeatureThatCannotBeWrittenStopsAnIdleTableAndNamesItsUndoing() throws IOException {
    loadTwoVersions();
    commit(
        "SET TBLPROPERTIES",
        "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"domainMetadata\",\"rowTracking\"]}}\n");

    assertThat(status().error().orElseThrow().code()).isEqualTo(ErrorCode.TABLE_UNSUPPORTED);
    assertThat(Checks.run(rig.pipeline(), rig.environment(), new Cancellation()))
        .filteredOn(finding -> finding.level() == Finding.Level.PROBLEM)
        .singleElement()
        .extracting(finding -> finding.fix().orElseThrow())
        .asString()
        .endsWith(
            "ALTER TABLE delta.`%s` DROP FEATURE rowTracking;"
                .formatted(folder.resolve("lake/dbo/t")));
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.TABLE_UNSUPPORTED);
  }

  @Test
  void anEventLogWhoseLastCommitIsCutOffGoesOn() throws IOException {
    loadTwoVersions();
    Path commit = lastCommit(rig.pipeline().eventLogFolder());
    halve(commit);
    source.apart("INSERT t VALUES (3, 0)");

    assertThat(status().error()).isEmpty();
    String update = rig.run().updateId();

    rig.assertSame("t");
    assertThat(rig.messages("warning")).singleElement().asString().contains(commit.toString());
    assertThat(Statuses.ofLake(rig.pipeline(), lake.storage()).updates().get(0).id())
        .isEqualTo(update);
  }

  @Test
  void anEventLogBeyondMendingStopsNoTable() throws IOException {
    loadTwoVersions();
    Files.delete(
        lastCommit(rig.pipeline().eventLogFolder()).resolveSibling("%020d.json".formatted(0)));
    source.apart("INSERT t VALUES (3, 0)");

    rig.run();

    rig.assertSame("t");
    assertThat(rig.messages("warning"))
        .singleElement()
        .asString()
        .contains("Move the folder _tailrace/test/event_log");
    assertThat(status().version()).contains(2L);
  }

  private void loadTwoVersions() {
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 0), (2, 0)");
    rig.run();
    source.apart("UPDATE t SET v = 1 WHERE id = 2");
    rig.run();
  }

  private void deleteAllAsAnotherProgram() throws IOException {
    commit(
        "DELETE",
        lake.table("dbo/t").files().stream()
            .map(
                file ->
                    "{\"remove\":{\"path\":\"%s\",\"dataChange\":true}}\n".formatted(file.uri()))
            .collect(Collectors.joining()));
  }

  private void commit(String operation, String actions) throws IOException {
    Files.writeString(
        lastCommit("dbo/t")
            .resolveSibling("%020d.json".formatted(lake.table("dbo/t").version() + 1)),
        "{\"commitInfo\":{\"operation\":\"%s\"}}\n%s".formatted(operation, actions));
  }

  private Path lastCommit(String table) {
    return folder.resolve(
        "lake/%s/_delta_log/%020d.json".formatted(table, lake.table(table).version()));
  }

  /** Never between two lines. */
  private static void halve(Path file) throws IOException {
    byte[] content = Files.readAllBytes(file);
    int end = content.length / 2;
    while (content[end] == '\n' || content[end - 1] == '\n') {
      end--;
    }
    Files.write(file, Arrays.copyOf(content, end));
  }

  private TableStatus status() {
    return Statuses.ofLake(rig.pipeline(), lake.storage()).tables().stream()
        .filter(table -> table.name().equals("dbo.t"))
        .findAny()
        .orElseThrow();
  }

  private List<String> inCut() {
    return LakeTable.all(rig.pipeline(), lake.storage()).stream()
        .filter(table -> table.versionAtCut().isPresent())
        .map(table -> table.destination().toString())
        .toList();
  }

  private VerifyResult verify(boolean repair) {
    return new Verifier(rig.pipeline(), rig.environment(), stage -> {})
        .run(new VerifyRequest(List.of(), Duration.ZERO, repair), new Cancellation())
        .get(0);
  }
}

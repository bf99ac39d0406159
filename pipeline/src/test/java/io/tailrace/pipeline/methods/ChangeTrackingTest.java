package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.event.Event;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.state.LakeTable;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeTrackingTest extends MethodTest {
  private static final String READ = "LEFT JOIN [dbo].[t] AS b";
  private static final String COUNT = "AS pending";

  @BeforeEach
  void createTables() {
    source.sql("EXEC sys.sp_cdc_disable_db");
    source.trackedTable("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 0), (2, 0), (3, 0)");
    source.trackedTable("other", "id int PRIMARY KEY");
    one("");
  }

  private UpdateReport run() {
    return Rig.converged(rig.update());
  }

  private ErrorCode stop(String table) {
    return Rig.table(rig.update(), table).error().orElseThrow().code();
  }

  /** Runs a statement between a poll and its read, and ends the update after that batch. */
  private void runOneBatchWith(String statement) {
    Cancellation stop = new Cancellation();
    rig.once(
        READ,
        () -> {
          source.sql(statement);
          return Fault.none();
        });
    rig.updater()
        .run(
            UpdateRequest.of(UpdateRequest.Cause.API_CALL),
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                if (event.eventType().equals("flow_progress")) {
                  stop.cancel();
                }
              }
            },
            stop);
  }

  @Test
  void aDatabaseWithoutCdcIsExactAtOnceAndNeverStalls() {
    rig.set("smart_closure", "{min_runtime: 0s, max_runtime: 1m, capture_stall_after: 0s}");

    assertThat(Rig.table(run(), "dbo.t").state()).isEqualTo(TableReport.State.CURRENT);

    assertThat(LakeTable.all(rig.pipeline(), lake.storage()).get(0).versionAtCut()).hasValue(0);
    assertThat(rig.check(Finding.Level.PROBLEM)).isEmpty();
  }

  @Test
  void withSnapshotIsolationAReadIsExactAtTheVersionThatItReached() {
    source.sql("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON");
    run();
    source.sql("UPDATE t SET v = 1 WHERE id = 1");

    runOneBatchWith("UPDATE t SET v = 2 WHERE id < 3");

    assertThat(lake.state("dbo/t").position().lsn().high()).isEqualTo(2);
    assertThat(lake.state("dbo/t").overlap()).isNull();
    assertRows("id,v");
  }

  @Test
  void withoutItATableThatChangedDuringItsReadSettlesWithTheNext() {
    run();
    source.sql("UPDATE t SET v = 1 WHERE id = 1");

    runOneBatchWith("UPDATE t SET v = 2 WHERE id < 3");

    assertThat(lake.state("dbo/t").position().lsn().high()).isEqualTo(1);
    assertThat(LakeTable.all(rig.pipeline(), lake.storage()))
        .allMatch(table -> table.settling() && table.versionAtCut().isEmpty());
    assertThat(Rig.table(run(), "dbo.t").state()).isEqualTo(TableReport.State.CURRENT);
    assertRows("id,v");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT 1              | TRUNCATE TABLE t
      SELECT 1              | TRUNCATE TABLE t; INSERT t VALUES (1, 9), (7, 7)
      UPDATE t SET v = 1    | TRUNCATE TABLE t; INSERT t VALUES (7, 7)
      INSERT other VALUES (1) | TRUNCATE TABLE t
      SELECT 1              | ALTER TABLE t DISABLE CHANGE_TRACKING; UPDATE t SET v = 5; ALTER TABLE t ENABLE CHANGE_TRACKING
      UPDATE t SET v = 1    | ALTER TABLE t DISABLE CHANGE_TRACKING; DELETE t WHERE id = 1; ALTER TABLE t ENABLE CHANGE_TRACKING
      """)
  void whatLeavesNoChangesIsNoticedByAReaderThatIsCaughtUp(String before, String unrecorded) {
    run();
    source.sql(before);
    run();
    source.apart(unrecorded);

    run();

    assertRows("id,v");
    assertThat(rig.details("flow_definition"))
        .singleElement()
        .matches(event -> event.get("cause").asText().equals("RELOAD"));
  }

  @Test
  void historyKeepsTheRowsThatATruncationEndsInTheSameUpdate() {
    one("scd_type: SCD_TYPE_2");
    Cancellation stop = new Cancellation();
    AtomicInteger snapshots = new AtomicInteger();

    rig.updater()
        .run(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL, List.of(), false, List.of(), Optional.empty(), true),
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                if (!event.eventType().equals("operation_progress")) {
                  return;
                }
                if (snapshots.incrementAndGet() == 1) {
                  source.sql("INSERT other VALUES (1)", "TRUNCATE TABLE t; INSERT t VALUES (4, 0)");
                } else if (snapshots.get() == 2) {
                  source.apart("TRUNCATE TABLE t");
                } else {
                  stop.cancel();
                }
              }
            },
            stop);

    assertThat(history("id")).containsExactlyInAnyOrder("1", "2", "3", "4");
  }

  @Test
  void aTruncationDuringTheSnapshotHasItTakenAgain() {
    rig.tiny(1);
    cancelAt(CHUNK_READ, 3);
    source.sql("TRUNCATE TABLE t; INSERT t VALUES (3, 3)");

    run();

    assertRows("id,v");
  }

  @Test
  void aTableThatIsMadeAnewStopsUntilARefresh() {
    run();
    source.apart("DROP TABLE t");
    source.trackedTable("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (8, 8)");

    assertThat(stop("dbo.t")).isEqualTo(ErrorCode.TABLE_RECREATED);

    Rig.converged(rig.update(Rig.refreshOf("dbo.t"), new Cancellation()));
    assertRows("id,v");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sys.objects", COUNT, READ})
  void cleanupAtAnyMomentStopsTheTable(String moment) {
    run();
    source.sql("DELETE t WHERE id = 1", "DELETE t WHERE id = 2");
    rig.once(
        moment,
        () -> {
          source.simulator().expireChanges(source.database, 1);
          source.sql("EXEC sys.sp_flush_CT_internal_table_on_demand");
          return Fault.none();
        });

    assertThat(stop("dbo.t")).isEqualTo(ErrorCode.CHANGES_PURGED);
    assertThat(version()).isZero();
  }

  @Test
  void anIdleTableMovesOnSoThatCleanupDoesNotPassIt() {
    run();
    source.sql("INSERT other VALUES (1)", "INSERT other VALUES (2)");
    run();
    source.simulator().expireChanges(source.database, 2);

    run();

    assertThat(version()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aRestoreStopsTheTableEvenIfTheVersionHasGrownBack(int commitsSince) {
    source.simulator();
    source.sql(
        "BACKUP DATABASE %s TO DISK = 'b'".formatted(source.database), "DELETE t WHERE id = 1");
    run();
    source.sql(
        "USE master",
        "ALTER DATABASE %s SET MULTI_USER WITH ROLLBACK IMMEDIATE".formatted(source.database),
        "RESTORE DATABASE %s FROM DISK = 'b'".formatted(source.database),
        "USE " + source.database);
    IntStream.range(0, commitsSince).forEach(id -> source.sql("INSERT other VALUES (" + id + ")"));

    assertThat(stop("dbo.t")).isEqualTo(ErrorCode.DATABASE_RESTORED);
  }

  @Test
  void aTableFromBeforeARestoreJoinsNoCutAtTheSameVersion() {
    source.simulator();
    source.sql(
        "BACKUP DATABASE %s TO DISK = 'b'".formatted(source.database), "DELETE t WHERE id = 1");
    rig.objects(item("t", ""), item("other", ""));
    run();
    source.sql(
        "USE master",
        "ALTER DATABASE %s SET MULTI_USER WITH ROLLBACK IMMEDIATE".formatted(source.database),
        "RESTORE DATABASE %s FROM DISK = 'b'".formatted(source.database),
        "USE " + source.database,
        "INSERT other VALUES (1)");

    rig.tiny(1)
        .update(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL,
                List.of("dbo.other"),
                true,
                List.of(),
                Optional.empty(),
                false),
            new Cancellation());

    assertThat(rig.details("cut_completed"))
        .isNotEmpty()
        .noneMatch(cut -> cut.get("versions").has("dbo/t"));
  }

  @Test
  void aLargeBacklogIsSplitIntoEqualRangesAndResumed() {
    run();
    source.sql("INSERT t SELECT value * value, 1 FROM GENERATE_SERIES(2, 101)");
    rig.tiny(10);
    cancelAt(READ, 6);

    UpdateReport rest = run();

    assertThat(rest.rows()).isBetween(10L, 80L);
    assertThat(rig.details("flow_progress").get(0).get("ranges").findValuesAsText("rows"))
        .hasSize(10)
        .containsOnly("10");
    assertRows("id,v");
  }

  @Test
  void aSmallBatchOfManyTablesCostsThreeRoundTripsAndAnUntrackedOneFailsAlone() {
    IntStream.range(0, 20).forEach(i -> source.trackedTable("s" + i, "id int PRIMARY KEY"));
    rig.configure("replication_method: CHANGE_TRACKING");
    run();
    IntStream.range(0, 20).forEach(i -> source.sql("INSERT s" + i + " VALUES (1)"));
    long counts = requests(COUNT);

    run();

    assertThat(requests(COUNT) - counts).isEqualTo(1);
    assertThat(requests("AS ct LEFT JOIN")).isEqualTo(1);

    source.sql("INSERT s0 VALUES (2); INSERT s1 VALUES (2)");
    rig.once(
        "AS ct LEFT JOIN",
        () -> {
          source.sql("ALTER TABLE s0 DISABLE CHANGE_TRACKING");
          return Fault.none();
        });
    assertThat(stop("dbo.s0")).isEqualTo(ErrorCode.METHOD_UNAVAILABLE);
    rig.assertSame("s1");
  }

  @Test
  void aCompositeTextKeyIsSplitAndFollowed() {
    source.trackedTable("u", "a varchar(5), b int, v int, PRIMARY KEY (a, b)");
    rig.objects(item("u", "")).tiny(4);
    run();
    source.sql("INSERT u SELECT CHAR(97 + value % 3), value, 0 FROM GENERATE_SERIES(1, 30)");
    run();
    source.sql("DELETE u WHERE b % 2 = 0; UPDATE u SET v = 1");

    run();

    rig.assertSame("u");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "table_properties: {delta.enableDeletionVectors: 'true'}",
        "scd_type: SCD_TYPE_2",
        "soft_deletes: true"
      })
  void noOldSpellingOfAKeyIsLeft(String configuration) {
    source.trackedTable(
        "u",
        "k nvarchar(9) PRIMARY KEY, v int",
        "INSERT u VALUES (N'ab', 0), (N'Éa', 0), (N'ea', 0), (N'gone', 0), (N'x', 0)",
        "INSERT u SELECT CONCAT(CHAR(70 + 32 * (value % 2)), value), 0 FROM GENERATE_SERIES(1, 60)");
    rig.objects(item("u", configuration)).tiny(1000);
    run();
    source.apart(
        "UPDATE u SET k = N'AB' WHERE k = N'ab'",
        "UPDATE u SET k = N'éa' WHERE k = N'Éa'",
        "UPDATE u SET k = N'x ' WHERE k = N'x'",
        "UPDATE u SET k = N'GONE' WHERE k = N'gone'",
        "DELETE u WHERE k = N'gone'");

    run();

    assertThat(rig.verify(false)).singleElement().matches(VerifyResult::isRight);
    assertThat(lake.rows("dbo/u", "k")).contains("AB", "éa", "ea", "x ");
  }

  @Test
  void keysThatTheCollationTellsApartStayApart() {
    source.trackedTable(
        "u",
        "k varchar(9) COLLATE Latin1_General_CS_AS PRIMARY KEY, v int",
        "INSERT u VALUES ('ab', 0), ('AB', 0)");
    rig.objects(item("u", ""));
    run();
    source.sql("UPDATE u SET v = 1 WHERE k = 'ab'");

    run();

    rig.assertSame("u");
  }

  @Test
  void checkWarnsOfAKeyWhoseSpellingsCannotBeMatched() {
    source.trackedTable("u", "k varchar(9) COLLATE Latin1_General_CI_AI PRIMARY KEY");
    rig.objects(item("u", ""));

    assertThat(rig.check(Finding.Level.WARNING))
        .anyMatch(finding -> finding.contains("cannot match its spellings"));
  }

  @Test
  void historyPlacesARowThatChangedDuringItsSnapshotAtThatChange() {
    one("scd_type: SCD_TYPE_2");
    rig.once(
        "FROM [dbo].[t] AS c",
        () -> {
          source.sql("UPDATE t SET v = 1 WHERE id = 1");
          return Fault.none();
        });

    run();

    assertThat(lake.rows("dbo/t", "id", "v", "__START_LSN"))
        .contains("1,1,0x00000000000000010000")
        .hasSize(3);
  }

  @Test
  void aTableThatIsMadeAnewWhileItIsDescribedIsLookedUpAgain() {
    AtomicBoolean fired =
        rig.once(
            "sys.index_columns AS c",
            () -> {
              source.apart(
                  "DROP TABLE t",
                  "CREATE TABLE t (id int PRIMARY KEY, v int)",
                  "INSERT t VALUES (8, 8)",
                  "ALTER TABLE t ENABLE CHANGE_TRACKING");
              return Fault.none();
            });

    run();

    assertThat(fired).isTrue();
    assertRows("id,v");
  }

  @Test
  void aSecondaryIsRefusedByCheck() {
    source
        .simulator()
        .runScript(
            "CREATE AVAILABILITY GROUP ag FOR DATABASE %s; ALTER DATABASE %1$s SET READ_ONLY WITH ROLLBACK IMMEDIATE"
                .formatted(source.database));

    assertThat(rig.check(Finding.Level.PROBLEM))
        .singleElement()
        .asString()
        .contains("METHOD_UNAVAILABLE", "applicationIntent");
  }

  @Test
  void theMissingGrantIsNamedAndIsEnough() {
    rig.withLeastGrants();
    source.sql("GRANT SELECT ON t TO reader");
    String grant = "GRANT VIEW CHANGE TRACKING ON [dbo].[t] TO [reader];";
    assertThat(rig.check(Finding.Level.PROBLEM))
        .singleElement()
        .asString()
        .contains("PERMISSION_MISSING", grant);

    source.sql(grant);
    run();
    source.sql("DELETE t WHERE id = 1");
    run();

    assertRows("id,v");
  }

  @Test
  void aSchemaItemNamesWhatItLeavesOutWithALineThatAddsIt() {
    source.sql("EXEC sys.sp_cdc_enable_db", "DROP TABLE other");
    source.table("captured", "id int PRIMARY KEY");
    rig.configure("").run();
    String warning = rig.warnings("TABLE_LEFT_OUT").get(0);

    rig.objects(
            "{schema: {source_schema: dbo}}",
            "{" + warning.substring(warning.indexOf("table: {")) + "}")
        .run();

    assertThat(rig.warnings("TABLE_LEFT_OUT")).isEmpty();
    assertRows("id,v");
  }
}

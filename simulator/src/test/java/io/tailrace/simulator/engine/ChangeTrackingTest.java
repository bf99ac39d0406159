package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.Fault;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The net changes and the error numbers are those published from a real server. */
class ChangeTrackingTest extends ServerFixture {
  private static final String VERSIONS =
      "CHANGE_TRACKING_MIN_VALID_VERSION(OBJECT_ID('t')), CHANGE_TRACKING_CURRENT_VERSION()";
  private static final String FLUSH = "EXEC sys.sp_flush_CT_internal_table_on_demand";
  private static final String SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRAN";

  @BeforeEach
  void trackThreeRows() {
    sa.run(
        """
        ALTER DATABASE shop SET CHANGE_TRACKING = ON;
        ALTER DATABASE shop SET ALLOW_SNAPSHOT_ISOLATION ON;
        CREATE TABLE t (id int CONSTRAINT pk PRIMARY KEY, v int);
        CREATE TABLE u (id int PRIMARY KEY, v int);
        ALTER TABLE t ENABLE CHANGE_TRACKING WITH (TRACK_COLUMNS_UPDATED = OFF);
        INSERT t VALUES (1, 0), (2, 0), (3, 0)""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      UPDATE t SET v = 1 WHERE id = 1 | 0 | 1I2/1 2I1/1 3I1/1
      UPDATE t SET v = 1 WHERE id = 1 | 1 | 1U2/
      DELETE t WHERE id = 2 | 0 | 1I1/1 2D2/1 3I1/1
      DELETE t WHERE id = 2 | 1 | 2D2/
      INSERT t VALUES (4, 0); DELETE t WHERE id = 4 | 1 | 4D3/2
      DELETE t WHERE id = 1; INSERT t VALUES (1, 0) | 1 | 1U3/3
      DELETE t WHERE id = 1; INSERT t VALUES (1, 0); DELETE t WHERE id = 1; INSERT t VALUES (1, 0) | 3 | 1U5/5
      UPDATE t SET id += 10 WHERE id < 3 | 1 | 1D2/ 2D2/ 11I2/2 12I2/2
      UPDATE t SET id += 1 | 1 | 1D2/ 2U2/2 3U2/2 4I2/2
      UPDATE t SET v = 1 | 99 | ''
      UPDATE t SET v = 1 WHERE 1 = 0 | NULL | 1I1/1 2I1/1 3I1/1
      INSERT u VALUES (1, 0); UPDATE t SET v = v WHERE id = 3 | -1 | 1I1/1 2I1/1 3I2/1
      BEGIN TRAN; DELETE t; ROLLBACK; DELETE t WHERE id = 1 | 1 | 1D2/
      BEGIN TRAN; DELETE t WHERE id = 1; INSERT t VALUES (1, 0); SAVE TRAN s; DELETE t; ROLLBACK TRAN s; COMMIT | 1 | 1U2/2
      BEGIN TRAN; DELETE t | 1 | ''
      ALTER TABLE t ADD w int NOT NULL DEFAULT 1; ALTER TABLE t ALTER COLUMN v bigint | 0 | 1I1/1 2I1/1 3I1/1
      BEGIN TRAN; TRUNCATE TABLE t; ALTER TABLE t DISABLE CHANGE_TRACKING; ROLLBACK | 0 | 1I1/1 2I1/1 3I1/1
      """)
  void foldsTheChangesOfEachKey(String writes, String since, String expected) {
    sa.run(writes);

    assertThat(net(sa, since)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      5088 | ALTER DATABASE shop SET CHANGE_TRACKING = ON
      5089 | CREATE DATABASE d; ALTER DATABASE d SET CHANGE_TRACKING (AUTO_CLEANUP = ON)
      5090 | ALTER DATABASE msdb SET CHANGE_TRACKING = ON
      5091 | ALTER DATABASE shop SET CHANGE_TRACKING (AUTO_CLEANUP = ON, AUTO_CLEANUP = OFF)
      5092 | ALTER DATABASE shop SET CHANGE_TRACKING (CHANGE_RETENTION = 2000000 DAYS)
      155 | ALTER DATABASE shop SET CHANGE_TRACKING (CHANGE_RETENTION = 1 DAY)
      226 | BEGIN TRAN; ALTER DATABASE shop SET CHANGE_TRACKING (AUTO_CLEANUP = ON)
      22114 | ALTER DATABASE shop SET CHANGE_TRACKING = ON, ALLOW_SNAPSHOT_ISOLATION ON
      22115 | ALTER DATABASE shop SET CHANGE_TRACKING = OFF
      1718 | CREATE TABLE #t (id int PRIMARY KEY); ALTER TABLE #t ENABLE CHANGE_TRACKING
      4996 | ALTER TABLE t ENABLE CHANGE_TRACKING
      4997 | CREATE TABLE heap (id int); ALTER TABLE heap ENABLE CHANGE_TRACKING
      4998 | ALTER TABLE u DISABLE CHANGE_TRACKING
      4999 | CREATE TABLE r (id rowversion PRIMARY KEY); ALTER TABLE r ENABLE CHANGE_TRACKING
      3735 | ALTER TABLE t DROP CONSTRAINT pk
      10608 | ALTER INDEX pk ON t DISABLE
      4900 | ALTER TABLE t SWITCH TO u
      22104 | SELECT * FROM CHANGETABLE(CHANGES t, 0)
      22105 | CREATE TABLE later (id int); SELECT * FROM CHANGETABLE(CHANGES later, 0) AS ct
      22107 | SELECT * FROM CHANGETABLE(CHANGES sys.objects, 0) AS ct
      208 | SELECT * FROM CHANGETABLE(CHANGES missing, 0) AS ct
      102 | SELECT * FROM CHANGETABLE(CHANGES t, 0 + 1) AS ct
      8114 | DECLARE @v varchar(1) = 'x'; SELECT * FROM CHANGETABLE(CHANGES t, @v) AS ct
      8116 | SELECT CHANGE_TRACKING_MIN_VALID_VERSION(CAST(1 AS bigint))
      50000 | SELECT * FROM CHANGETABLE(VERSION t, (id), (1)) AS ct
      50000 | ALTER TABLE u ENABLE CHANGE_TRACKING WITH (TRACK_COLUMNS_UPDATED = ON)
      50000 | WITH CHANGE_TRACKING_CONTEXT (0x01) DELETE t
      50000 | SELECT CHANGE_TRACKING_IS_COLUMN_IN_MASK(1, NULL)
      """)
  void refuses(int number, String sql) {
    assertThat(sa.error(sql)).isEqualTo(number);
  }

  @Test
  void anUntrackedTableStopsItsWholeBatchButNotTheCallerOfDynamicSql() {
    String batch = "SELECT 1; IF 1 = 0 SELECT * FROM CHANGETABLE(CHANGES u, 0) AS ct";

    assertThat(sa.trace(batch)).containsExactly("error 22105");
    assertThat(
            sa.run(
                "BEGIN TRY EXEC sp_executesql N'"
                    + batch
                    + "' END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH"))
        .containsExactly("22105");
  }

  @Test
  void theCatalogShowsTheSettingsAndTheCounterOutlivesThem() {
    String settings = "SELECT * FROM sys.change_tracking_databases";
    assertThat(sa.run(settings)).containsExactly("5|1|2|3|DAYS|NULL");
    sa.run("ALTER DATABASE CURRENT SET CHANGE_TRACKING (CHANGE_RETENTION = 5 HOURS)");
    sa.run("ALTER DATABASE CURRENT SET CHANGE_TRACKING (AUTO_CLEANUP = OFF)");
    assertThat(sa.run(settings)).containsExactly("5|0|5|2|HOURS|NULL");

    sa.run(
        "ALTER TABLE t DISABLE CHANGE_TRACKING; DELETE t WHERE id = 1; ALTER DATABASE shop SET CHANGE_TRACKING = OFF");
    assertThat(sa.value(VERSIONS + ", DATABASEPROPERTYEX('shop', 'IsChangeTrackingEnabled')"))
        .isEqualTo("NULL|NULL|0");

    sa.run("ALTER DATABASE shop SET CHANGE_TRACKING = ON; ALTER TABLE t ENABLE CHANGE_TRACKING");
    assertThat(sa.value(VERSIONS)).isEqualTo("1|1");
    assertThat(net(sa, "0")).isEmpty();
  }

  @Test
  void aTruncationBeginsAgainAtTheHeadAndTakesNoVersion() {
    assertThat(tableVersions()).isEqualTo("0|0|NULL");

    sa.run("TRUNCATE TABLE t");
    assertThat(sa.value(VERSIONS)).isEqualTo("1|1");
    assertThat(tableVersions()).isEqualTo("1|1|NULL");

    sa.run("INSERT t VALUES (7, 0)");
    assertThat(net(sa, "0")).isEqualTo("7I2/2");
  }

  @Test
  void cleanupFirstRaisesTheMinimumOfEveryTableAndThenRemovesChanges() {
    sa.run("ALTER TABLE u ENABLE CHANGE_TRACKING; INSERT u VALUES (1, 0)");
    clock.advance(Duration.ofDays(1));
    sa.run("UPDATE t SET v = 1 WHERE id = 1");
    simulator.expireChanges("shop");
    assertThat(sa.value(VERSIONS)).isEqualTo("0|3");

    clock.advance(Duration.ofDays(1));
    simulator.expireChanges("shop");
    assertThat(tableVersions()).isEqualTo("2|0|NULL");
    assertThat(net(sa, "0")).isEqualTo("1I3/1 2I1/1 3I1/1");

    assertThat(sa.run("DECLARE @n bigint; " + FLUSH + " 'dbo.t', @n OUTPUT; SELECT @n"))
        .containsExactly("3");
    assertThat(tableVersions()).isEqualTo("2|0|2");
    assertThat(net(sa, "0")).isEqualTo("1U3/");
  }

  @Test
  void cleanupRunsByItself() throws Exception {
    restart(server -> server.scanInterval(Duration.ofMillis(10)));
    trackThreeRows();

    clock.advance(Duration.ofDays(3));

    await(() -> net(sa, "0").isEmpty());
    assertThat(sa.value(VERSIONS)).isEqualTo("1|1");
  }

  @Test
  void aSnapshotSeesNeitherLaterCommitsNorCleanupButFailsAfterATruncation() throws SQLException {
    SqlClient reader = connect("sa", "shop");
    reader.run(SNAPSHOT);
    assertThat(reader.value(VERSIONS)).isEqualTo("0|1");

    sa.run("DELETE t WHERE id = 1");
    simulator.expireChanges("shop", 99);
    sa.run(FLUSH);

    assertThat(sa.value(VERSIONS)).isEqualTo("2|2");
    assertThat(net(sa, "0")).isEmpty();
    assertThat(reader.value(VERSIONS)).isEqualTo("0|1");
    assertThat(net(reader, "0")).isEqualTo("1I1/1 2I1/1 3I1/1");

    sa.run("TRUNCATE TABLE t");
    assertThat(reader.error("SELECT * FROM CHANGETABLE(CHANGES t, 0) AS ct")).isEqualTo(3961);
  }

  @Test
  void withoutASnapshotTheJoinedRowCanBeNewerThanItsChange() {
    simulator.onRequest(
        request ->
            Fault.afterRows(
                1,
                () ->
                    simulator.runScript(
                        "USE shop; UPDATE t SET v = 9; DELETE t WHERE id = 3; INSERT t VALUES (4, 0)")));

    assertThat(
            sa.run(
                "SELECT ct.id, ct.SYS_CHANGE_VERSION, t.v FROM CHANGETABLE(CHANGES t, 0) AS ct LEFT JOIN t ON t.id = ct.id"))
        .containsExactly("1|1|0", "2|1|9", "3|1|NULL");
  }

  @Test
  void aRestoreTakesTheCounterBackAndItsNumbersAreUsedAgain() throws SQLException {
    sa.run("BACKUP DATABASE shop TO DISK = 'b'; DELETE t WHERE id = 1; DELETE t WHERE id = 2");
    simulator.expireChanges("shop", 2);

    sa.run("USE master; RESTORE DATABASE shop FROM DISK = 'b'; USE shop");
    assertThat(sa.value(VERSIONS)).isEqualTo("0|1");
    sa.run("DELETE t WHERE id = 3");
    assertThat(net(sa, "0")).isEqualTo("1I1/1 2I1/1 3D2/1");
  }

  @Test
  void needsItsOwnPermissionAndSelectOnTheKey() throws SQLException {
    SqlClient reader = reader();
    String read = "SELECT COUNT(*) FROM CHANGETABLE(CHANGES t, 0) AS ct";
    String may = "HAS_PERMS_BY_NAME('dbo.t', 'OBJECT', 'VIEW CHANGE TRACKING'), " + VERSIONS;
    sa.run("ALTER ROLE db_datareader ADD MEMBER reader");
    assertThat(reader.error(read)).isEqualTo(229);
    assertThat(reader.value(may)).isEqualTo("0|NULL|1");

    sa.run("GRANT VIEW CHANGE TRACKING ON SCHEMA::dbo TO reader");
    assertThat(reader.run(read)).containsExactly("3");
    assertThat(reader.value(may)).isEqualTo("1|0|1");

    sa.run(
        "REVOKE VIEW CHANGE TRACKING ON SCHEMA::dbo FROM reader; GRANT VIEW CHANGE TRACKING ON t TO reader");
    assertThat(reader.run(read)).containsExactly("3");
    sa.run("DENY SELECT ON t (id) TO reader");
    assertThat(reader.error(read)).isEqualTo(230);
  }

  @Test
  void aReadOnlyDatabaseAnswersButASecondaryDoesNot() {
    sa.run("ALTER DATABASE shop SET READ_ONLY");
    assertThat(net(sa, "0")).isEqualTo("1I1/1 2I1/1 3I1/1");

    sa.run("CREATE AVAILABILITY GROUP ag FOR DATABASE shop");
    assertThat(sa.error("SELECT * FROM CHANGETABLE(CHANGES t, 0) AS ct")).isEqualTo(22117);
  }

  @Test
  void keyRangesAndTheJoinSeek() {
    sa.run("INSERT t SELECT value, value FROM GENERATE_SERIES(4, 20000)");
    String changes = " FROM CHANGETABLE(CHANGES t, 0) AS ct";

    assertThat(
            sa.run(
                "SELECT c.v"
                    + changes
                    + " LEFT JOIN t AS c ON c.id = ct.id WHERE ct.id > 500 AND ct.id <= 502"))
        .containsExactly("501", "502");
    assertThat(
            sa.value(
                "COUNT_BIG(*), MIN(id) FROM (SELECT TOP (6) ct.id"
                    + changes
                    + " ORDER BY ct.id DESC) AS x"))
        .isEqualTo("6|19995");
    assertThat(simulator.rowsExamined(sa.value("APP_NAME()"))).isEqualTo(10);
  }

  @Test
  void everyRangeInEitherDirectionGivesWhatAModelGives() {
    Random random = new Random(13);
    sa.run("TRUNCATE TABLE t");
    List<int[]> log = new ArrayList<>();
    Set<Integer> present = new HashSet<>();
    for (int version = 2; version < 400; version++) {
      int id = random.nextInt(40);
      char operation = present.add(id) ? 'I' : random.nextBoolean() ? 'U' : 'D';
      if (operation == 'D') {
        present.remove(id);
      }
      sa.run(
          (operation == 'I'
                  ? "INSERT t (id) SELECT "
                  : operation == 'U' ? "UPDATE t SET v = 1 WHERE id = " : "DELETE t WHERE id = ")
              + id);
      log.add(new int[] {id, operation, version});

      int since = random.nextBoolean() ? version - random.nextInt(4) : random.nextInt(version);
      int from = random.nextInt(30);
      boolean backwards = random.nextBoolean();
      List<String> expected = new ArrayList<>();
      for (int key = from; key < from + 15; key++) {
        int wanted = key;
        List<int[]> own =
            log.stream().filter(change -> change[0] == wanted && change[2] > since).toList();
        if (!own.isEmpty()) {
          int[] last = own.get(own.size() - 1);
          String created =
              own.stream()
                  .filter(change -> change[1] == 'I')
                  .map(change -> String.valueOf(change[2]))
                  .reduce("NULL", (earlier, later) -> later);
          expected.add(
              backwards ? 0 : expected.size(),
              "%d|%s|%s|NULL|NULL|%d"
                  .formatted(
                      last[2],
                      created,
                      last[1] == 'D' ? "D" : own.get(0)[1] == 'I' ? "I" : "U",
                      key));
        }
      }
      assertThat(
              sa.run(
                  "SELECT * FROM CHANGETABLE(CHANGES t, %d) AS ct WHERE id >= %d AND id < %d ORDER BY id %s"
                      .formatted(since, from, from + 15, backwards ? "DESC" : "")))
          .isEqualTo(expected);
    }
  }

  @Test
  void keysComeInTheirOwnOrderUnderTheirPresentNamesAndLastSpelling() {
    sa.run(
        """
        CREATE TABLE k (n int, v int, code varchar(5), PRIMARY KEY NONCLUSTERED (code, n DESC));
        ALTER TABLE k ENABLE CHANGE_TRACKING;
        INSERT k VALUES (1, 0, 'a'), (2, 0, 'a');
        ALTER TABLE k DROP COLUMN v;
        EXEC sp_rename 'k.n', 'm', 'COLUMN';
        UPDATE k SET code = 'A' WHERE m = 1""");

    assertThat(sa.run("SELECT * FROM CHANGETABLE(CHANGES k, 0) AS ct ORDER BY code, m DESC"))
        .containsExactly("2|2|I|NULL|NULL|a|2", "3|2|I|NULL|NULL|A|1");
  }

  private String tableVersions() {
    return sa.value(
        "min_valid_version, begin_version, cleanup_version FROM sys.change_tracking_tables WHERE object_id = OBJECT_ID('t')");
  }

  private static String net(SqlClient client, String since) {
    return String.join(
        " ",
        client.run(
            "SELECT CONCAT(id, SYS_CHANGE_OPERATION, SYS_CHANGE_VERSION, '/', SYS_CHANGE_CREATION_VERSION) FROM CHANGETABLE(CHANGES t, %s) AS ct ORDER BY id"
                .formatted(since)));
  }
}
